package io.etcdsnapshot.cli.option;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.distribution.Distro;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every flag. The parser, the config keys, the help, the man pages and the completions all come from this table. */
public enum Flag {
    DISTRO(Group.NODE, "distro", "k3s|rke2|kubeadm|etcd", "", "What runs etcd here. Detected when absent."),
    CONFIG(
            Group.NODE,
            "config c",
            "FILE",
            "",
            "Read this file and FILE.d/*.yaml instead of the distribution's config.yaml."),
    DATA_DIR(Group.NODE, "data-dir d", "DIR", "", "The server's data directory."),
    NODE_NAME(Group.NODE, "node-name", "NAME", "", "The node's name in file names and records. Found when absent."),
    DIR(
            Group.NODE,
            "dir etcd-snapshot-dir",
            "DIR",
            "",
            "The snapshot directory. Only the default one is ever created."),
    ETCD_TOKEN(
            Group.NODE,
            "etcd-token t",
            "TOKEN",
            "",
            "The server token, whose hash marks snapshots. Read from the data directory when absent."),
    ETCD_SERVER(
            Group.NODE,
            "etcd-server s",
            "URL",
            "",
            "Accepted for k3s's sake if it is a loopback address, and not used."),
    ETCD_MANIFEST(
            Group.NODE,
            "etcd-manifest",
            "FILE",
            "",
            "kubeadm's static pod for etcd, if not in /etc/kubernetes/manifests."),
    KUBECONFIG(
            Group.NODE,
            "kubeconfig",
            "FILE",
            "",
            "Keep records in this cluster. The server's own admin.kubeconfig when absent."),
    NO_RECORDS(Group.NODE, "no-records", "", "", "Do not update ETCDSnapshotFile records."),
    WAIT(Group.NODE, "wait", "DURATION", "1m", "How long to wait for the lock, or for a starting server."),

    NAME(
            Group.SNAPSHOT,
            "name",
            "PREFIX",
            "on-demand",
            "The start of the file name, for save and prune. On the command line it also narrows list, verify, download and status."),
    COMPRESS(Group.SNAPSHOT, "snapshot-compress etcd-snapshot-compress", "", "", "Save as a zip."),
    RETENTION(
            Group.SNAPSHOT,
            "snapshot-retention etcd-snapshot-retention",
            "N",
            "5",
            "How many snapshots pruning keeps. Below 1, it removes none."),
    MIN_FREE_SPACE(
            Group.SNAPSHOT,
            "min-free-space",
            "SIZE",
            "",
            "The room to leave on the disk, such as 1Gi. When absent, 256Mi or a tenth of the disk if that is less."),

    S3(Group.S3, "s3 etcd-s3", "", "", "Use S3 as well as the disk. No other flag turns it on."),
    S3_ENDPOINT("endpoint", "HOST", "s3.amazonaws.com", "The store's host[:port], with or without a scheme."),
    S3_ENDPOINT_CA(
            "endpoint-ca",
            "FILE",
            "",
            "Trust only these CAs: paths or base64 texts of PEM files, separated by spaces."),
    S3_SKIP_SSL_VERIFY("skip-ssl-verify", "", "", "Accept any certificate from the store."),
    S3_INSECURE("insecure", "", "", "Use plain HTTP."),
    S3_ACCESS_KEY("access-key", "KEY", "", "The access key."),
    S3_SECRET_KEY("secret-key", "KEY", "", "The secret key."),
    S3_SESSION_TOKEN("session-token", "TOKEN", "", "The session token of temporary keys."),
    S3_BUCKET("bucket", "NAME", "", "The bucket, which has to exist."),
    S3_BUCKET_LOOKUP_TYPE(
            "bucket-lookup-type",
            "auto|dns|path",
            "",
            "Whether the bucket's name goes in the host name or in the path."),
    S3_REGION("region", "NAME", "us-east-1", "The bucket's region."),
    S3_FOLDER("folder", "PREFIX", "", "The folder in the bucket."),
    S3_PROXY(
            "proxy",
            "URL",
            "",
            "A proxy for S3 alone, or none. When absent, HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply."),
    S3_CONFIG_SECRET("config-secret", "NAME", "", "Take the S3 options from this Secret in kube-system."),
    S3_TIMEOUT("timeout", "DURATION", "5m", "The limit on each upload, listing or delete. 0 is none."),
    S3_RETENTION(
            "retention",
            "N",
            "",
            "How many objects pruning keeps; --snapshot-retention when absent. If set, save prunes S3 too."),
    S3_RETENTION_SCOPE(
            "retention-scope", "cluster|node", "cluster", "Whether all nodes share the count, or each has its own."),
    S3_SSE("sse", "AES256|aws:kms|aws:kms:dsse", "", "Ask the store to encrypt new objects."),
    S3_SSE_KMS_KEY_ID("sse-kms-key-id", "ID", "", "The KMS key to encrypt with. It implies --s3-sse aws:kms."),
    S3_STORAGE_CLASS("storage-class", "CLASS", "", "The storage class of new snapshots."),

    ENDPOINTS(Group.ETCD, "endpoints", "URLS", "", "etcd's addresses, separated by commas and tried in turn."),
    CACERT(Group.ETCD, "cacert", "FILE", "", "The CA that signed etcd's certificate."),
    CERT(Group.ETCD, "cert", "FILE", "", "The client certificate."),
    KEY(Group.ETCD, "key", "FILE", "", "The client's private key: EC or RSA, in SEC1, PKCS#1 or PKCS#8 form."),
    USER(Group.ETCD, "user", "NAME[:PASSWORD]", "", "An etcd user with the root role."),
    PASSWORD(Group.ETCD, "password", "PASSWORD", "", "The password of --user."),
    INSECURE_SKIP_TLS_VERIFY(Group.ETCD, "insecure-skip-tls-verify", "", "", "Accept any certificate from etcd."),
    DIAL_TIMEOUT(Group.ETCD, "dial-timeout", "DURATION", "10s", "How long etcd may take to answer at first."),
    COMMAND_TIMEOUT(
            Group.ETCD,
            "command-timeout",
            "DURATION",
            "5s",
            "The limit on each short request. It does not limit the snapshot."),
    IDLE_TIMEOUT(
            Group.ETCD,
            "idle-timeout",
            "DURATION",
            "20s",
            "How long etcd may send nothing in the middle of a snapshot."),

    OUTPUT(Group.OUTPUT, "output o", "table|json|yaml", "table", "The form of the result on stdout."),
    QUIET(Group.OUTPUT, "quiet q", "", "", "Print no messages but warnings and errors."),
    DEBUG(Group.OUTPUT, "debug", "", "", "Print details and stack traces."),
    LOG(Group.OUTPUT, "log l", "FILE", "", "Append all output, results included, to this file instead."),
    ALSO_LOG_TO_STDERR(Group.OUTPUT, "alsologtostderr", "", "", "With --log, copy the output to stderr."),
    HELP(Group.OUTPUT, "help h", "", "", "Show this help."),
    VERSION(Group.OUTPUT, "version v", "", "", "Show the version."),

    DRY_RUN(Group.COMMAND, "dry-run", "", "", "Show what would be done, and change nothing."),
    PRUNE(Group.COMMAND, "prune", "", "", "After saving, prune each store that got its copy."),
    KEEP_WITHIN(
            Group.COMMAND,
            "keep-within",
            "SPAN",
            "",
            "Keep all that are within SPAN of the newest, such as 36h, 2w or 1y6m (m is months)."),
    KEEP_HOURLY(
            Group.COMMAND, "keep-hourly", "N", "", "Keep the last snapshot of each of the last N hours that have one."),
    KEEP_DAILY(
            Group.COMMAND, "keep-daily", "N", "", "Keep the last snapshot of each of the last N days that have one."),
    KEEP_WEEKLY(
            Group.COMMAND,
            "keep-weekly",
            "N",
            "",
            "Keep the last snapshot of each of the last N weeks that have one. A week starts on Monday."),
    KEEP_MONTHLY(
            Group.COMMAND,
            "keep-monthly",
            "N",
            "",
            "Keep the last snapshot of each of the last N months that have one. Each N may be unlimited."),
    STORE(Group.COMMAND, "store", "local|s3", "", "Look in this store only."),
    TO(Group.COMMAND, "to", "PATH", ".", "A new file, or a directory to make one in."),
    MAX_AGE(
            Group.COMMAND,
            "max-age",
            "DURATION",
            "25h",
            "A store is stale when its newest snapshot is older than this."),
    METRICS_FILE(
            Group.COMMAND,
            "metrics-file",
            "FILE",
            "",
            "Also write the result here, for node_exporter's textfile collector.");

    /** The flags of {@link #COMMAND} belong to some commands. All others are accepted by every command. */
    public enum Group {
        COMMAND("Options"),
        SNAPSHOT("Snapshot options"),
        NODE("Node options"),
        S3("S3 options"),
        ETCD("etcd options (discovered on k3s, RKE2 and kubeadm)"),
        OUTPUT("Output options");

        private final String heading;

        Group(String heading) {
            this.heading = heading;
        }

        public String heading() {
            return heading;
        }
    }

    private final Group group;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes an immutable list.
    private final List<String> names;

    private final String label;
    private final String byDefault;
    private final String help;

    Flag(Group group, String names, String label, String byDefault, String help) {
        this.group = group;
        this.names = List.of(names.split(" "));
        this.label = label;
        this.byDefault = byDefault;
        this.help = help;
    }

    /** An S3 flag, which also has the server's spelling. */
    Flag(String name, String label, String byDefault, String help) {
        this(Group.S3, "s3-" + name + " etcd-s3-" + name, label, byDefault, help);
    }

    public static Optional<Flag> named(String name) {
        return Stream.of(values()).filter(flag -> flag.names().contains(name)).findFirst();
    }

    public Group group() {
        return group;
    }

    /** Without dashes, the main one first. They are its config keys too. */
    public List<String> names() {
        return names;
    }

    public List<String> spellings() {
        return names().stream()
                .map(name -> (name.length() == 1 ? "-" : "--") + name)
                .toList();
    }

    public String spelling() {
        return "--" + names().getFirst();
    }

    /** The word for its value. A switch has none. */
    public String label() {
        return label;
    }

    public boolean isSwitch() {
        return label.isEmpty();
    }

    /** The values that it takes, if they are few. */
    public List<String> choices() {
        return label.contains("|") ? List.of(label.split("\\|")) : List.of();
    }

    public String byDefault() {
        return byDefault;
    }

    public String description() {
        String variable = Stream.of(Distro.values())
                .flatMap(distro -> variable(distro).stream())
                .distinct()
                .collect(joining(" or "));
        return help
                + (byDefault.isEmpty() || this == TO ? "" : " Default: " + byDefault + ".")
                + (variable.isEmpty() ? "" : " Variable: " + variable + ".");
    }

    boolean isSecret() {
        return switch (this) {
            case ETCD_TOKEN, S3_ACCESS_KEY, S3_SECRET_KEY, S3_SESSION_TOKEN, PASSWORD -> true;
            default -> false;
        };
    }

    /** What belongs to a single run is not read from a file, and nor is anything that would override discovery. */
    boolean isConfigKeyOn(Distro distro) {
        return switch (this) {
            case CONFIG, OUTPUT, HELP, VERSION, DRY_RUN, PRUNE, STORE, TO -> false;
            case ENDPOINTS, CACERT, CERT, KEY, USER, PASSWORD, INSECURE_SKIP_TLS_VERIFY -> distro == Distro.ETCD;
            default -> true;
        };
    }

    Optional<String> variable(Distro distro) {
        return switch (this) {
            case DEBUG, NODE_NAME, DATA_DIR ->
                Optional.of(distro.name() + "_" + name()).filter(_ -> distro.isRancher());
            case CONFIG -> Optional.of(distro.name() + "_CONFIG_FILE").filter(_ -> distro.isRancher());
            case S3_ACCESS_KEY -> Optional.of("AWS_ACCESS_KEY_ID");
            case S3_SECRET_KEY -> Optional.of("AWS_SECRET_ACCESS_KEY");
            case S3_SESSION_TOKEN -> Optional.of("AWS_SESSION_TOKEN");
            case ENDPOINTS,
                    CACERT,
                    CERT,
                    KEY,
                    USER,
                    PASSWORD,
                    INSECURE_SKIP_TLS_VERIFY,
                    DIAL_TIMEOUT,
                    COMMAND_TIMEOUT -> Optional.of("ETCDCTL_" + name()).filter(_ -> distro == Distro.ETCD);
            default -> Optional.empty();
        };
    }
}
