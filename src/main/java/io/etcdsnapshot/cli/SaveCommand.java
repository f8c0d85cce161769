package io.etcdsnapshot.cli;

import io.etcdsnapshot.backup.Save;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.EtcdOptions;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.option.Options;
import io.etcdsnapshot.cli.option.RetentionOptions;
import java.util.List;

final class SaveCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("save"),
                "",
                "Take a snapshot, and upload it if S3 is on.",
                """
                The file is named PREFIX-NODE-UNIXTIME, and appears only when it is whole, matches its checksum
                and is on stable storage. If S3 fails, the local copy is still taken and the exit code is 3.
                """,
                RetentionOptions.keepAnd(Flag.PRUNE),
                List.of(
                        "sudo etcd-snapshot save",
                        "sudo etcd-snapshot save --name daily --snapshot-compress --prune --keep-daily 14",
                        "etcd-snapshot save --endpoints https://127.0.0.1:2379 --cacert ca.crt --cert me.crt --key me.key --dir ."));
    }

    @Override
    public ExitCode run(Invocation call) {
        call.requireNoOperands();
        Options options = call.options();
        boolean prune = options.isOn(Flag.PRUNE);
        RetentionOptions.KEEP.stream()
                .filter(flag -> !prune && options.onCommandLine(flag).isPresent())
                .findFirst()
                .ifPresent(flag -> {
                    throw Failure.usage(flag.spelling() + " applies only when pruning", "add --prune");
                });
        new EtcdOptions(options, call.resources().node()).requireAddress();
        return call.report(
                Save.run(call.resources(), new Save.Request(call.policy(), options.isOn(Flag.COMPRESS), prune)),
                () -> "");
    }
}
