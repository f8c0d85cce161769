package io.etcdsnapshot.os;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;

/**
 * What the process knows of its surroundings.
 *
 * @param root where {@code /etc} and {@code /var} are found
 */
public record Host(
        Map<String, String> environment, Path root, Path workingDirectory, Path home, boolean superuser, Clock clock) {
    public static Host current() {
        Map<String, String> environment = System.getenv();
        return new Host(
                environment,
                Path.of("/"),
                Path.of("").toAbsolutePath(),
                Path.of(environment.getOrDefault("HOME", System.getProperty("user.home", "/"))),
                "root".equals(System.getProperty("user.name")),
                Clock.system(ZoneId.systemDefault()));
    }

    /** A variable that is set and not empty. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    /** One of the system's well-known absolute paths. */
    public Path system(String path) {
        return root.resolve(path.substring(1));
    }

    /** A path as the operator gave it, made absolute without resolving links. */
    public Path absolute(String path) {
        return workingDirectory.resolve(path).normalize();
    }

    /** As {@link #absolute}, after the expansions that a server makes in its data directory. */
    public Path expanded(String path) {
        String withHome = path.replace("${HOME}", home.toString()).replace("$HOME", home.toString());
        return absolute(withHome.equals("~") || withHome.startsWith("~/") ? home + withHome.substring(1) : withHome);
    }

    /** The kernel's name for this machine. It involves no name lookup, which could hang. */
    public Optional<String> hostName() {
        return SmallFiles.text(system("/proc/sys/kernel/hostname"));
    }

    /** Differs after each start of the machine. */
    public Optional<String> bootId() {
        return SmallFiles.text(system("/proc/sys/kernel/random/boot_id"));
    }

    /** Whether an IP address, given as a literal, belongs to this machine. Empty if it is a name. */
    public static Optional<Boolean> hasAddress(String literal) {
        try {
            InetAddress address = InetAddress.ofLiteral(literal);
            return Optional.of(address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null);
        } catch (IllegalArgumentException | SocketException e) {
            return Optional.empty();
        }
    }

    /** The IPv4 address on the interface of the default route, which is the one that kubeadm takes. */
    public Optional<String> defaultAddress() {
        Optional<String> device = SmallFiles.text(system("/proc/net/route"))
                .orElse("")
                .lines()
                .map(line -> line.split("\\s+"))
                .filter(route -> route.length > 7 && route[1].equals("00000000") && route[7].equals("00000000"))
                .map(route -> route[0])
                .findFirst();
        try {
            return Optional.ofNullable(NetworkInterface.getByName(device.orElse(""))).stream()
                    .flatMap(NetworkInterface::inetAddresses)
                    .filter(address -> address instanceof Inet4Address && !address.isLinkLocalAddress())
                    .map(InetAddress::getHostAddress)
                    // The JDK lists them backwards, and the first is the machine's own rather than a shared one.
                    .reduce((_, earlier) -> earlier);
        } catch (SocketException e) {
            return Optional.empty();
        }
    }

    /** The environment holds secrets. */
    @Override
    public String toString() {
        return "Host[" + root + "]";
    }
}
