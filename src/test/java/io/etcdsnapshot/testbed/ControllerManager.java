package io.etcdsnapshot.testbed;

import java.util.Map;

/** A real kube-controller-manager that turns Deployments into Pods. It listens on no port. */
public final class ControllerManager implements AutoCloseable {
    private final Programs.Running process;

    public ControllerManager(ApiServer api) {
        process = Programs.start(
                Map.of(),
                Programs.words(
                        "kube-controller-manager",
                        "--kubeconfig",
                        api.kubeconfig(),
                        "--secure-port=0",
                        // A leader exits when etcd is away for long, and a new process would have no stale cache.
                        "--leader-elect=false",
                        "--controllers=deployment-controller,replicaset-controller,serviceaccount-controller"));
        // No Pod is admitted until this account exists.
        Programs.awaitServer(
                process, () -> api.kubectl("get", "serviceaccount", "default").exit() == 0);
    }

    @Override
    public void close() {
        process.close();
    }
}
