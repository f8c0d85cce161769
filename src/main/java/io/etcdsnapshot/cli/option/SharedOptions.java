package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.output.OutputFormat;
import picocli.CommandLine.Mixin;

/** The options that every command accepts, as those of {@code k3s etcd-snapshot} do. */
public final class SharedOptions {
    @Mixin
    final DistroOption distro = new DistroOption();

    @Mixin
    final NodeOptions node = new NodeOptions();

    @Mixin
    public final SnapshotOptions snapshot = new SnapshotOptions();

    @Mixin
    final S3Options s3 = new S3Options();

    @Mixin
    final EtcdOptions etcd = new EtcdOptions();

    @Mixin
    final OutputOptions output = new OutputOptions();

    public SnapshotOptions snapshot() {
        return snapshot;
    }

    public boolean hasUnusedS3Options(Options options) {
        return s3.givenInVain(options).isPresent();
    }

    public OutputFormat format() {
        return output.format;
    }
}
