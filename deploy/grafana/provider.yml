apiVersion: 1
providers:
  - {name: castline, type: file, options: {path: /etc/castline}}
