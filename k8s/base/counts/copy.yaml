apiVersion: builtin
kind: ReplacementTransformer
metadata:
  name: counts
replacements:
  - source: {kind: StatefulSet, name: castline-worker, fieldPath: spec.replicas}
    targets:
      - select: {kind: StatefulSet, name: castline-worker}
        fieldPaths:
          - spec.selector.matchLabels.castline/workers
          - spec.template.metadata.labels.castline/workers
  # A clusterer beyond the number of partitions would have no work.
  - source: {kind: ConfigMap, name: castline, fieldPath: data.CASTLINE_PARTITIONS}
    targets:
      - select: {kind: HorizontalPodAutoscaler, name: castline-clusterer}
        fieldPaths: [spec.maxReplicas]
