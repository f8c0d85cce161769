package io.etcdsnapshot.restore;

import static io.etcdsnapshot.restore.Check.Subject.ROOM;
import static io.etcdsnapshot.restore.Check.Subject.SECRETS;
import static io.etcdsnapshot.restore.Check.Subject.TOKEN;
import static io.etcdsnapshot.restore.Check.Subject.VERSION;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.KeySearch;
import io.etcdsnapshot.kube.object.Bootstrap;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.kube.object.Keyring;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.PassedOver;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The checks that a restore makes of a snapshot before it changes anything, and that a drill repeats. */
public final class Preflight {
    private final Settings settings;
    private final RestoreTarget target;
    private final OpenSnapshot snapshot;
    private final Reporter reporter;
    private @Nullable SealedValues sealed;
    private Optional<Keyring.Place> keysTried = Optional.empty();

    /** The node is judged as it will be with the snapshot's keys. */
    public Preflight(Settings settings, RestoreTarget node, OpenSnapshot snapshot, Reporter reporter) {
        this.settings = settings;
        this.target = snapshot.keys().get().map(node::with).orElse(node);
        this.snapshot = snapshot;
        this.reporter = reporter;
    }

    public RestoreTarget target() {
        return target;
    }

    ScratchFile file() {
        return snapshot.file();
    }

    public Verification.Intact source() {
        return snapshot.verified();
    }

    List<PassedOver> passedOver() {
        return snapshot.passedOver();
    }

    /** Whether it was put together just now, so that no store has it. */
    boolean isBuilt() {
        return snapshot.built();
    }

    List<Suspicion> suspicions() {
        return snapshot.suspicions();
    }

    /** Of a format that is too new, this is a guess. */
    public Contents contents() {
        PageReport pageReport = source().pageReport();
        return pageReport
                .contents()
                .orElseThrow(() -> Failure.of(
                        source().copy().location() + " cannot be prepared"
                                + (pageReport instanceof PageReport.Unchecked unchecked
                                        ? ", because " + unchecked.why()
                                        : ""),
                        "use `etcd-snapshot download`, and the command that it prints"));
    }

    /** That of the etcd that wrote the snapshot. */
    public Optional<EtcdVersion> written() {
        return EtcdVersion.parse(contents().version())
                .or(() -> EtcdVersion.parse(source().summary().etcdVersion()));
    }

    /** Which etcd will run here, by the best witness. The old data only tells which one ran before. */
    public Optional<Setting> etcdHere(Optional<EtcdVersion> given, Optional<Path> program, MemberState present) {
        return found(given, "--etcd-version")
                .or(() -> target.etcdVersion(
                        found(present.version().filter(_ -> present.running()), "by the running etcd"), program))
                .or(() -> found(present.version(), "by its old data"));
    }

    private static Optional<Setting> found(Optional<EtcdVersion> version, String origin) {
        return version.map(known -> new Setting(known.toString(), origin));
    }

    /** An older etcd refuses a newer one's data, but only once the old data has been moved away. */
    public Check version(Optional<Setting> etcd) {
        Optional<EtcdVersion> written = written();
        Optional<EtcdVersion> here = etcd.flatMap(found -> EtcdVersion.parse(found.value()));
        if (contents().datastore() == DatastoreKind.SQLITE) {
            return Check.passed(VERSION, "the snapshot is of SQLite, and any etcd takes it");
        } else if (written.isEmpty()) {
            return Check.notMade(VERSION, "the snapshot does not say which etcd wrote it");
        } else if (here.isEmpty()) {
            return Check.notMade(
                    VERSION,
                    "the snapshot needs etcd " + written.get() + " or later, and nothing tells which this node has");
        }
        String both = "the snapshot is of etcd " + written.get() + ", and this node has " + here.get() + " ("
                + etcd.orElseThrow().origin() + ")";
        if (here.get().isOlderThan(written.get())) {
            throw Failure.of(
                    both,
                    "install etcd " + written.get() + " first, or give --etcd-version if this node has it already");
        }
        return Check.passed(VERSION, both);
    }

    /**
     * Whether a disk has room for the restore.
     *
     * @param holdsSnapshot whether the open snapshot lies on it, and so has taken its part already
     * @param spare whether one more copy is to be kept there
     */
    public Check room(Path directory, boolean holdsSnapshot, boolean spare) {
        long size = snapshot.size();
        settings.headroom().require(directory, target.roomFor(size) - (holdsSnapshot ? size : 0) + (spare ? size : 0));
        return Check.passed(ROOM, Text.bytes(directory.toFile().getUsableSpace()) + " is free in " + directory);
    }

    /** Empty if no token is involved. */
    public Optional<Check> token() {
        if (!target.needsToken() && contents().tokenHashes().isEmpty()) {
            return Optional.empty();
        } else if (!target.needsToken() && given().isEmpty()) {
            return Optional.of(
                    Check.notMade(TOKEN, "this is a k3s or RKE2 snapshot, and there is no server token here to try"));
        } else if (contents().tokenHashes().isEmpty()) {
            throw Failure.of(
                    source().copy().location() + " holds no bootstrap data, so no k3s or RKE2 server took it",
                    "check --distro and the snapshot");
        }
        List<Setting> tokens = tokens();
        String needed = "the snapshot needs the server token with the hash "
                + String.join(" or ", new TreeSet<>(contents().tokenHashes()));
        if (tokens.isEmpty()) {
            throw Failure.of(needed + ", and this node has none", "set it as token in the server's config");
        }
        for (Setting token : tokens) {
            var secret = new Secret(token.value());
            reporter.conceal(TokenHash.password(secret));
            if (sealed().open(secret).isEmpty()) {
                throw Failure.of(
                        needed + ", and the one in " + token.origin() + " (hash " + TokenHash.of(secret)
                                + ") does not open it",
                        !target.tokens(Optional.of(token)).equals(List.of(token))
                                ? "put the snapshot's token there"
                                : "give the snapshot's token with --etcd-token, or as token in the server's config");
            }
        }
        if (target.needsToken()) {
            requireSameAgentToken(tokens.getFirst());
        }
        return Optional.of(Check.passed(
                TOKEN, "the one in " + tokens.getFirst().origin() + " opens the snapshot's bootstrap data"));
    }

    /** The server writes the password of its config at each start, and then finds that file "newer than datastore". */
    private void requireSameAgentToken(Setting serverToken) {
        Optional<Setting> own = target.agentToken();
        Secret password = TokenHash.password(new Secret(own.orElse(serverToken).value()));
        reporter.conceal(password);
        if (bootstrap()
                .flatMap(Bootstrap::agentPassword)
                .filter(stored -> !stored.reveal().equals(password.reveal()))
                .isPresent()) {
            throw Failure.of(
                    own.map(token -> "the agent-token in " + token.origin() + " is not the snapshot's")
                                    .orElse("the snapshot's cluster had an agent-token, and this server has none")
                            + ", so the server would not start on it",
                    "set agent-token in the server's config as it was then, or leave it out if there was none");
        }
    }

    /** The one that has passed {@link #token}. */
    Optional<Secret> provenToken() {
        return tokens().stream().findFirst().map(token -> new Secret(token.value()));
    }

    private List<Setting> tokens() {
        return target.tokens(given());
    }

    private Optional<Setting> given() {
        return settings.token()
                .map(token -> new Setting(token.reveal(), "--etcd-token"))
                .or(() -> target.keys().token().map(token -> new Setting(token.reveal(), "the snapshot's keys")));
    }

    /** Empty if the snapshot is no Kubernetes cluster's. It follows {@link #token}. */
    public Optional<Check> secrets() {
        if (!target.needsToken() && contents().kubeSystem().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(
                switch (target.secretKeys()) {
                    case RestoreTarget.SecretKeys.InFile(var file) ->
                        secrets(EncryptionConfig.of(Yaml.of(file, target.keys().read(file))), file.toString());
                    case RestoreTarget.SecretKeys.None(var where) -> secrets(EncryptionConfig.NONE, where);
                    case RestoreTarget.SecretKeys.Unknown()
                    when tokens().isEmpty() || contents().tokenHashes().isEmpty() ->
                        !sealed().tryWith(EncryptionConfig.NONE).isEmpty()
                                ? Check.notMade(
                                        SECRETS,
                                        "they are encrypted, and there is no API server here whose keys could be tried")
                                : Check.passed(SECRETS, "none is encrypted");
                    case RestoreTarget.SecretKeys.InSnapshot _, RestoreTarget.SecretKeys.Unknown _ ->
                        secrets(
                                bootstrap().flatMap(Bootstrap::encryptionConfig).orElse(EncryptionConfig.NONE),
                                "the snapshot's bootstrap data");
                });
    }

    Optional<Bootstrap> bootstrap() {
        return provenToken().flatMap(sealed()::open);
    }

    /** Finds, by its path in etcd, one of the few objects that say how the control plane was made. */
    Function<String, Optional<JsonNode>> setup() {
        Pattern wanted =
                Pattern.compile("/(configmaps/kube-(system|public)/|minions/|pods/kube-system/kube-apiserver-)");
        ClusterState state = ClusterState.of(
                _ -> snapshot.lent(),
                key -> wanted.matcher(key.toString()).find(),
                KeySearch.of(settings, Optional.empty(), reporter));
        return path -> state.objectAt(state.prefix().key(path))
                .flatMap(state::readable)
                .map(StoredObject::tree);
    }

    /** Those that the restored cluster would have, once {@link #secrets} has found them. */
    public Optional<Keyring.Place> keysTried() {
        return keysTried;
    }

    private Check secrets(EncryptionConfig config, String where) {
        keysTried = Optional.of(new Keyring.Place(where, () -> Optional.of(config)));
        Map<EncryptionConfig.Fit, SealedValues.Tally> tried = sealed().tryWith(config);
        SealedValues.Tally missing = tried.get(EncryptionConfig.Fit.MISSING);
        SealedValues.Tally untried = tried.get(EncryptionConfig.Fit.NAMED);
        if (missing != null) {
            throw Failure.of(
                    "the snapshot has " + String.join(" and ", missing.sorts()) + ", and they cannot be read with "
                            + where + " (" + Text.count(missing.count(), "value") + ", such as " + missing.example()
                            + ")",
                    "bring the settings of that time back, or restore with --accept-unreadable-secrets");
        } else if (untried != null) {
            return Check.notMade(
                    SECRETS,
                    "there are " + String.join(" and ", untried.sorts()) + ", which " + where
                            + " names, but which its plugin has not opened for us");
        }
        return Check.passed(
                SECRETS, tried.isEmpty() ? "none is encrypted" : "they are encrypted, with keys that are in " + where);
    }

    private SealedValues sealed() {
        if (sealed == null) {
            sealed = new SealedValues(snapshot.database());
        }
        return sealed;
    }
}
