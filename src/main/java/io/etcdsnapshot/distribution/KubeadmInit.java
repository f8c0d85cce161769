package io.etcdsnapshot.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.text.Yaml;
import io.etcdsnapshot.tls.Pem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prepares {@code kubeadm init} to make the control plane of a lost node again, around restored data. */
final class KubeadmInit {

    /** These are made out to the node's name and address. */
    private static final List<String> SERVING = List.of("apiserver", "etcd/server", "etcd/peer");

    private final Kubeadm kubeadm;
    private final Path dataDir;
    private final MemberTarget.LostCluster lost;
    private final Successor self;
    private final String configText;
    private final Yaml config;
    private final SortedMap<Path, byte[]> files;
    private final List<String> remarks;
    private final List<String> commands = new ArrayList<>();

    private KubeadmInit(
            Kubeadm kubeadm, Path dataDir, KeyPlacement keys, MemberTarget.LostCluster lost, String configText) {
        this.kubeadm = kubeadm;
        this.dataDir = dataDir;
        this.lost = lost;
        this.self = Successor.of(lost, kubeadm.host());
        this.configText = configText;
        this.config = Yaml.of(Path.of("the snapshot's kubeadm-config"), configText.getBytes(UTF_8));
        this.files = new TreeMap<>(keys.files());
        this.remarks = new ArrayList<>(keys.remarks());
    }

    /**
     * Empty if the snapshot has no config of kubeadm's.
     *
     * @param storedEncryption where the stored encryption config will lie
     */
    static Optional<MemberTarget.Founding> of(
            Kubeadm kubeadm,
            Path dataDir,
            KeyPlacement keys,
            Optional<Path> storedEncryption,
            MemberTarget.LostCluster lost) {
        return textIn(lost, AddressChange.KUBEADM_CONFIG, "ClusterConfiguration")
                .map(text -> new KubeadmInit(kubeadm, dataDir, keys, lost, text).plan(storedEncryption));
    }

    private static Optional<String> textIn(MemberTarget.LostCluster lost, String configMap, String key) {
        return lost.objects()
                .apply(configMap)
                .map(map -> map.path("data").path(key).asText(""))
                .filter(not(String::isBlank));
    }

    private MemberTarget.Founding plan(Optional<Path> storedEncryption) {
        requireSamePlaces();
        leaveOutUnfitCertificates();
        provideMountedFiles(storedEncryption);
        Optional<AddressChange> change = AddressChange.from(staleAddresses(), self.address(), lost.objects());
        String text = documents(change);
        Path file = IntStream.iterate(1, number -> number + 1)
                .mapToObj(number ->
                        onNode("/etc/kubernetes/kubeadm-restored" + (number == 1 ? "" : "-" + number) + ".yaml"))
                .filter(place -> !Files.exists(place, NOFOLLOW_LINKS))
                .findFirst()
                .orElseThrow();
        files.put(file, text.getBytes(UTF_8));
        commands.add(Text.shellCommand(List.of(
                "sudo",
                "kubeadm",
                "init",
                "--config=" + file,
                "--ignore-preflight-errors=DirAvailable-" + dataDir.toString().replace('/', '-'),
                "--skip-phases=" + skippedPhases())));
        change.map(AddressChange::insideTheCluster).ifPresent(commands::addAll);
        List<String> afterwards = change.filter(AddressChange::movesTheCluster)
                .map(AddressChange::adviceForOtherNodes)
                .orElse(List.of("Then run this on every worker node:", "  sudo systemctl restart kubelet"));
        remarks.add("This machine takes the place of the node " + self.name() + ", under that name"
                + (self.address().equals(self.oldAddress())
                        ? " and at its address."
                        : ". Its address changes from " + self.oldAddress() + " to " + self.address() + "."));
        Optional.of(config.get("kubernetesVersion").text())
                .filter(not(String::isEmpty))
                .ifPresent(version -> remarks.add(
                        "kubeadm and the kubelet on this machine must be those of Kubernetes " + version + "."));
        endpoint()
                .filter(address ->
                        !Successor.isHere(address) && staleAddresses().noneMatch(address::equals))
                .ifPresent(address -> remarks.add("The cluster's address is " + address
                        + ". It must lead to this machine before you run kubeadm."));
        return new MemberTarget.Founding(
                new KubeadmManifest.Identity(self.name(), List.of(self.peerUrl()), true),
                new KeyPlacement(files, Optional.empty(), remarks),
                Stream.of(
                                Stream.of("This machine has no control plane yet. To make it, run:"),
                                commands.stream().map(command -> "  " + command),
                                afterwards.stream())
                        .flatMap(lines -> lines)
                        .toList());
    }

    private Path onNode(String path) {
        return kubeadm.host().system(Path.of("/").resolve(path).normalize().toString());
    }

    private void requireSamePlaces() {
        if (config.get("etcd").get("external").isCollection()) {
            throw Failure.usage(
                    "this cluster's etcd is not kubeadm's own",
                    "restore it on etcd's machines, with --distro etcd and --data-dir");
        }
        String data = config.get("etcd").get("local").get("dataDir").text();
        Path theirs = onNode(data.isEmpty() ? KubeadmManifest.DEFAULT_DATA_DIR : data);
        if (!Trees.real(theirs).equals(dataDir)) {
            throw Failure.usage(
                    "kubeadm will run this cluster's etcd on " + theirs + ", not on " + dataDir,
                    "give that as --data-dir with --distro kubeadm, or add --no-service to restore only the data");
        }
        String pki = config.get("certificatesDir").text();
        if (!pki.isEmpty()
                && !onNode(pki).equals(kubeadm.pki())
                && !willExist(onNode(pki).resolve("ca.crt"))) {
            throw Failure.of(
                    "this cluster keeps its certificates in " + onNode(pki),
                    "put them there first; `download --keys` unpacks the snapshot's");
        } else if (!willExist(kubeadm.pki().resolve("ca.crt"))
                && (pki.isEmpty() || onNode(pki).equals(kubeadm.pki()))) {
            remarks.add(
                    "The cluster's certificate authority is neither here nor among stored keys that an --identity opens. kubeadm will make a new one, which no other node and no existing token will work with.");
        }
    }

    private boolean willExist(Path path) {
        return Files.exists(path) || files.keySet().stream().anyMatch(file -> file.startsWith(path));
    }

    /** kubeadm makes what is missing. With one that does not fit, it would wait in silence. */
    private void leaveOutUnfitCertificates() {
        Path pki = kubeadm.pki();
        var inTheWay = new ArrayList<String>();
        for (String stem : Stream.concat(
                        SERVING.stream(),
                        Stream.of(
                                "apiserver-kubelet-client",
                                "apiserver-etcd-client",
                                "front-proxy-client",
                                "etcd/healthcheck-client"))
                .toList()) {
            Path file = pki.resolve(stem + ".crt");
            boolean unfit = Optional.ofNullable(files.get(file))
                    .or(() -> SmallFiles.readIfPresent(file))
                    .flatMap(content -> Pem.certificates(content).stream().findFirst())
                    .filter(certificate -> certificate
                                    .getNotAfter()
                                    .toInstant()
                                    .isBefore(kubeadm.host().clock().instant())
                            || (SERVING.contains(stem) && !self.fits(certificate)))
                    .isPresent();
            if (unfit && !files.containsKey(file)) {
                inTheWay.add(file.toString());
            } else if (unfit) {
                files.remove(file);
                files.remove(pki.resolve(stem + ".key"));
            }
        }
        if (!inTheWay.isEmpty()) {
            throw Failure.of(
                    "these certificates have expired, or are not made out to " + self.name() + " at " + self.address()
                            + ": " + String.join(", ", inTheWay),
                    "move them and their keys away, so that kubeadm makes them anew");
        }
    }

    private void provideMountedFiles(Optional<Path> storedEncryption) {
        Optional<Path> wanted = encryptionConfig();
        if (wanted.filter(not(this::willExist)).isPresent()) {
            Path stored = storedEncryption.orElseThrow(() -> Failure.of(
                    "the API server needs its encryption config " + wanted.get()
                            + ", which is neither here nor among the stored keys",
                    "give the store's --identity, or put the file there first"));
            commands.add(Text.shellCommand(List.of(
                    "sudo",
                    "install",
                    "-D",
                    "-m",
                    "600",
                    stored.toString(),
                    wanted.get().toString())));
        }
        List<String> missing = Stream.of("apiServer", "controllerManager", "scheduler")
                .flatMap(this::volumesOf)
                .map(volume -> onNode(volume.get("hostPath").text()))
                .filter(path -> !willExist(path)
                        && wanted.filter(file -> file.startsWith(path)).isEmpty())
                .map(Path::toString)
                .distinct()
                .toList();
        if (!missing.isEmpty()) {
            remarks.add("The control plane mounts " + String.join(", ", missing)
                    + ", which no snapshot holds. Put back what it needs there before you run kubeadm.");
        }
    }

    private Stream<Yaml> volumesOf(String component) {
        return config.get(component).get("extraVolumes").items().stream().filter(Yaml::isMapping);
    }

    /** Up to v1beta3 the flags are a mapping, and since then a list. */
    private Optional<Path> encryptionConfig() {
        String flag = "encryption-provider-config";
        Yaml flags = config.get("apiServer").get("extraArgs");
        return Stream.concat(
                        Stream.of(flags.get(flag)),
                        flags.items().stream()
                                .filter(item -> item.get("name").text().equals(flag))
                                .map(item -> item.get("value")))
                .map(Yaml::text)
                .filter(not(String::isEmpty))
                .findFirst()
                .map(Path::of)
                .map(inPod -> volumesOf("apiServer")
                        .filter(volume ->
                                inPod.startsWith(volume.get("mountPath").text()))
                        .map(volume -> Path.of(volume.get("hostPath").text())
                                .resolve(Path.of(volume.get("mountPath").text()).relativize(inPod)))
                        .findFirst()
                        .orElse(inPod))
                .map(path -> onNode(path.toString()));
    }

    private Optional<String> endpoint() {
        return Optional.of(config.get("controlPlaneEndpoint").text())
                .filter(not(String::isEmpty))
                .flatMap(text -> Endpoint.parse(text, true))
                .map(Endpoint::host);
    }

    /** The lost node's, and any other member's that the cluster goes by and that will not come back with this restore. */
    private Stream<String> staleAddresses() {
        Predicate<String> wasAMember = address -> lost.stored().stream()
                .anyMatch(member -> Successor.peerOf(member.peerUrls()).host().equals(address));
        Predicate<String> comesBack = address -> !lost.comesBackAlone()
                && !address.equals(self.oldAddress())
                && lost.members().values().stream()
                        .anyMatch(urls -> Successor.peerOf(urls).host().equals(address));
        return Stream.concat(Stream.of(self.oldAddress()), endpoint().filter(wasAMember).stream())
                .filter(address -> !Successor.isHere(address) && !comesBack.test(address));
    }

    private String documents(Optional<AddressChange> change) {
        String advertised = lost.objects()
                .apply("pods/kube-system/kube-apiserver-" + self.name())
                .map(pod -> pod.path("metadata")
                        .path("annotations")
                        .path("kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint")
                        .asText(""))
                .orElse("");
        String init = """
                apiVersion: %s
                kind: InitConfiguration
                localAPIEndpoint:
                  advertiseAddress: %s
                  bindPort: %s
                nodeRegistration:
                  name: %s
                """.formatted(
                        quoted(config.get("apiVersion").text()),
                        quoted(self.address()),
                        advertised.matches(".*:\\d{1,5}") ? advertised.replaceFirst(".*:", "") : "6443",
                        quoted(self.name()));
        return Stream.concat(
                        Stream.of(init, change.map(to -> to.applyTo(configText)).orElse(configText)),
                        textIn(lost, "configmaps/kube-system/kubelet-config", "kubelet").stream())
                .map(document -> document.strip() + "\n")
                .collect(joining("---\n"));
    }

    private static String quoted(String text) {
        return Json.compact(TextNode.valueOf(text));
    }

    /** These would overwrite what the snapshot has brought back, or make a token that nobody has asked for. */
    private String skippedPhases() {
        return "addon,upload-config,bootstrap-token,show-join-command"
                + (lost.objects().apply("minions/" + self.name()).isPresent() ? ",mark-control-plane" : "");
    }
}
