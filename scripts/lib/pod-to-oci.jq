# Turns a CronJob or a DaemonSet into the config of an OCI runtime, as a kubelet and containerd would.
# $node stands for the node's root, and $volumes holds a directory for each volume that is no hostPath.
(.spec.jobTemplate // .).spec.template.spec as $pod
| $pod.containers[0] as $container
| $container.securityContext as $security
| ($pod.volumes | map({(.name): (if .hostPath then $node + .hostPath.path else "\($volumes)/\(.name)" end)}) | add) as $sources
| if $security.capabilities.drop != ["ALL"] then error("the container keeps the default capabilities") end
| ($security.capabilities.add // [] | map("CAP_" + .)) as $capabilities
| {
  ociVersion: "1.0.2",
  root: {path: $root, readonly: $security.readOnlyRootFilesystem},
  process: {
    args: ($entrypoint + ($container.args | map(sub("\\$\\(NODE_NAME\\)"; $name)))),
    env: (["PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "AWS_EC2_METADATA_DISABLED=true"]
      + ($container.env | map(select(.valueFrom | not) | "\(.name)=\(.value // "")"))),
    cwd: "/",
    user: {uid: $security.runAsUser, gid: $security.runAsGroup},
    noNewPrivileges: ($security.allowPrivilegeEscalation | not),
    capabilities: {bounding: $capabilities, effective: $capabilities, permitted: $capabilities}
  },
  mounts: ([
    {destination: "/proc", type: "proc", source: "proc"},
    {destination: "/dev", type: "tmpfs", source: "tmpfs"}
  ] + ($container.volumeMounts | sort_by(.mountPath) | map(
    {destination: .mountPath, type: "bind", source: $sources[.name], options: ["rbind", if .readOnly then "ro" else "rw" end]}
  ))),
  linux: {namespaces: (["mount", "pid", "ipc", if $pod.hostNetwork then empty else "network" end] | map({type: .}))}
}
