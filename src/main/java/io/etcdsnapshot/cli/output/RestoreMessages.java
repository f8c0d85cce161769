package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.distribution.StaticPods;
import io.etcdsnapshot.distribution.SystemdUnit;
import io.etcdsnapshot.restore.RestoreEvent;
import io.etcdsnapshot.restore.RestoreProgress;
import io.etcdsnapshot.text.Text;

/** The words for what a restore is doing. */
record RestoreMessages(Console console) {
    void tell(RestoreEvent event) {
        switch (event) {
            case RestoreEvent.Stopping(SystemdUnit unit) -> console.info("Stopping " + unit.name() + ".");
            case RestoreEvent.Stopping(StaticPods pods) ->
                console.info("Moving the control plane's manifests to "
                        + pods.manifests().aside() + (pods.startsEtcd() ? ", and stopping the kubelet." : "."));
            case RestoreEvent.Starting(SystemdUnit unit) -> console.info("Starting " + unit.name() + ".");
            case RestoreEvent.Starting(StaticPods pods) ->
                console.info("Moving the manifests back" + (pods.startsEtcd() ? ", and starting the kubelet." : "."));
            case RestoreEvent.Stopping _, RestoreEvent.Starting _ -> {}
            case RestoreEvent.Waiting(var what, var limit) ->
                console.info("Waiting up to " + Text.duration(limit) + " for " + what + ".");
            case RestoreEvent.Resetting(var log) ->
                console.info("The server is resetting the cluster. Its output goes to " + log + ".");

            case RestoreEvent.RollingBack(var cause) -> console.warn("Rolling back, because " + cause.problem() + ".");
            case RestoreEvent.NotStarted(var cause) ->
                console.warn("The old data is back, but the service has not come up on it: " + cause.sentence());
            case RestoreEvent.LeftUnfinished(var work) ->
                console.warn("The restore is unfinished, and etcd may be stopped. Finish it with `sudo "
                        + RestoreProgress.resumeCommand(work) + "`, or take it back with `sudo "
                        + RestoreProgress.undoCommand(work) + "`.");
        }
    }
}
