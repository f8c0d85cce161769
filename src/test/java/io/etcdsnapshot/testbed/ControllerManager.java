package io.etcdsnapshot.testbed;

import java.util.Map;

/** A real kube-controller-manager. It listens on no port. */
public final class ControllerManager implements AutoCloseable {
    private final Programs.Running process;

    /** One that only turns Deployments into Pods. */
    public ControllerManager(ApiServer api) {
        this(api, "deployment-controller,replicaset-controller,serviceaccount-controller");
    }

    public ControllerManager(ApiServer api, String controllers) {
        process = Programs.start(
                Map.of(),
                Programs.words(
                        "kube-controller-manager",
                        "--kubeconfig",
                        api.kubeconfig(),
                        "--secure-port=0",
                        // A leader exits when etcd is away for long, and a new process would have no stale cache.
                        "--leader-elect=false",
                        "--horizontal-pod-autoscaler-sync-period=500ms",
                        "--kube-api-qps=500",
                        "--kube-api-burst=500",
                        "--service-account-private-key-file",
                        api.signingKey(),
                        "--controllers=" + controllers));
        // No Pod is admitted until this account exists.
        Programs.awaitServer(
                process, () -> api.kubectl("get", "serviceaccount", "default").exit() == 0);
    }

    @Override
    public void close() {
        process.close();
    }
}
