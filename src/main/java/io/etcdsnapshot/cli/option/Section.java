package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.OptionInfo;
import java.util.Map;

/** The headings under which help lists options, the most used first. */
public enum Section {
    COMMON("Own", "Options"),
    OUTPUT("Output", "Output options"),
    S3("S3", "S3 options"),
    NODE("Node", "Node options"),
    ETCD("etcd", "etcd options (discovered on k3s, RKE2 and kubeadm)");

    private static final Map<Class<?>, Section> BY_MIXIN = Map.of(
            OutputOptions.class,
            OUTPUT,
            S3Options.class,
            S3,
            LinkOptions.class,
            S3,
            BucketOptions.class,
            S3,
            NewObjectOptions.class,
            S3,
            ProtectionOptions.class,
            S3,
            DistroOption.class,
            NODE,
            NodeOptions.class,
            NODE,
            EtcdOptions.class,
            ETCD);

    private final String word;
    private final String heading;

    Section(String word, String heading) {
        this.word = word;
        this.heading = heading;
    }

    public static Section of(OptionInfo option) {
        return BY_MIXIN.getOrDefault(option.owner(), COMMON);
    }

    public String word() {
        return word;
    }

    public String heading() {
        return heading;
    }
}
