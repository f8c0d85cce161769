# What all distributions share. Apply one of the overlays beside it, which add the node's files.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - account.yaml
  - cronjob.yaml
