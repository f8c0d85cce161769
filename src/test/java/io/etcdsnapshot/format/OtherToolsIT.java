package io.etcdsnapshot.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whole snapshots, as other tools have wrapped them. */
class OtherToolsIT {
    private static final byte[] SNAPSHOT = Samples.snapshot(300);
    private static final AgeKey KEY = AgeKey.generate();

    private final Machine machine = new Machine();
    private final Path directory = Programs.newDirectory();

    /** The script gets the snapshot as "in", and the file to write as "$0". */
    private Path made(String name, String script) {
        Path work =
                Programs.write(Programs.newDirectory().resolve("in"), SNAPSHOT).getParent();
        Programs.run(
                        "env",
                        "--chdir",
                        work,
                        "RECIPIENT=" + KEY.recipient(),
                        "sh",
                        "-ec",
                        script,
                        directory.resolve(name))
                .succeeded();
        return directory.resolve(name);
    }

    private Result run(Object... arguments) {
        return machine.run("--distro=etcd", "--dir", directory, List.of(arguments));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ':', textBlock = """
Full-00000000-00009002.gz : gzip <in >"$0"
two-members.gz : (head -c 99999 in | gzip; tail -c +100000 in | gzip) >"$0"
armored.age : age --armor -r $RECIPIENT in >"$0"
from-windows.age : age --armor -r $RECIPIENT in | sed 's/$/\\r/' >"$0"
both.gz.age : gzip <in | age --armor -r $RECIPIENT >"$0"
""")
    void gzipAndArmorAreRead(String name, String script) {
        Path file = made(name, script);

        assertThat(run("verify", "--identity", KEY.file()).succeeded().out()).startsWith("ok ");
        run("download", file, "--identity", KEY.file(), "--to=plain").succeeded();
        assertThat(machine.root.resolve("plain")).hasBinaryContent(SNAPSHOT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ':', textBlock = """
cut.gz : gzip <in | head -c 99999 >"$0"
cut.age : age --armor -r $RECIPIENT in | head -c 99999 >"$0"
spoilt.age : age --armor -r $RECIPIENT in | sed '999s/^./*/' >"$0"
""")
    void damageToThemIsDamage(String name, String script) {
        made(name, script);

        assertThat(run("verify", "--identity", KEY.file()).exited(1).out()).startsWith("BAD ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ':', textBlock = """
on-demand-cp1-1700000000.zip : touch cluster.rkestate; zip -q "$0" in cluster.rkestate : unzip
on-demand-cp1-1700000000 : gzip <in >"$0" : with .gz at the end
on-demand-cp1-1700000000 : tar -cf "$0" in : tar -xf
on-demand-cp1-1700000000 : openssl enc -aes-256-cbc -pbkdf2 -k x <in >"$0" : openssl enc -d
backup.tar.gz : tar -czf "$0" in : tar -xf
""")
    void anyOtherIsNamedWithTheWayToUnpackItAndIsNotPruned(String name, String script, String advice) {
        Path file = made(name, script);

        assertThat(run("verify").exited(1).neverSaid("BAD", "delete").out()).contains(advice);
        run("download", file, "--to=plain").failed(1, advice);
        Programs.write(directory.resolve("on-demand-cp1-1700000060"), SNAPSHOT);
        run("prune", "--snapshot-retention=1").succeeded();
        assertThat(file).exists();
    }

    @Test
    void anIdentityFileMayAlsoHoldKeysThatWeCannotUse() {
        made("copy.age", "age -r $RECIPIENT in >\"$0\"");
        String postQuantum = Programs.run("age-keygen", "-pq").succeeded().out();
        Path mixed =
                machine.write("mixed.txt", postQuantum + "AGE-PLUGIN-YUBIKEY-1QQQQQQ\n" + Programs.read(KEY.file()));

        assertThat(run("verify", "--identity", mixed).succeededCleanly().out()).startsWith("ok ");
        run("verify", "--identity", machine.write("unusable.txt", postQuantum)).failed(2, "no X25519 identity");
    }
}
