# For prometheus-adapter: the external metric that k8s/components/autoscale scales on.
externalRules:
  - seriesQuery: castline_consumer_lag_messages{namespace!=""}
    resources: {overrides: {namespace: {resource: namespace}}}
    name: {as: castline_lag}
    # For a moment after a rebalance, two pods report the same partition.
    metricsQuery: sum(max by (partition) (castline_consumer_lag_messages{<<.LabelMatchers>>}))
