# What the journal's pod has on all distributions. Apply one of the overlays beside it, with or without the CronJob.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - daemonset.yaml
