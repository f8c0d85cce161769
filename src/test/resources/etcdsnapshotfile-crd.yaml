# The resource as k3s and RKE2 define it: cluster-scoped, and without a status subresource.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: etcdsnapshotfiles.k3s.cattle.io
spec:
  group: k3s.cattle.io
  scope: Cluster
  names: {kind: ETCDSnapshotFile, listKind: ETCDSnapshotFileList, plural: etcdsnapshotfiles, singular: etcdsnapshotfile}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: SnapshotName, type: string, jsonPath: .spec.snapshotName}
    - {name: Node, type: string, jsonPath: .spec.nodeName}
    - {name: Location, type: string, jsonPath: .spec.location}
    - {name: Size, type: string, jsonPath: .status.size}
    - {name: CreationTime, type: date, jsonPath: .status.creationTime}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [snapshotName, nodeName, location]
            properties:
              snapshotName: {type: string}
              nodeName: {type: string}
              location: {type: string}
              metadata: {type: object, additionalProperties: {type: string}}
              s3:
                type: object
                properties:
                  endpoint: {type: string}
                  endpointCA: {type: string}
                  skipSSLVerify: {type: boolean}
                  bucket: {type: string}
                  bucketLookup: {type: string}
                  region: {type: string}
                  prefix: {type: string}
                  insecure: {type: boolean}
          status:
            type: object
            properties:
              size: {x-kubernetes-int-or-string: true}
              creationTime: {type: string, format: date-time}
              readyToUse: {type: boolean}
              error:
                type: object
                properties:
                  time: {type: string, format: date-time}
                  message: {type: string}
