package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Our own config file, and the mistakes that can be made in its stores. */
class OwnConfigTest {
    private static final String OWN = "etc/etcd-snapshot/config.yaml";
    private static final List<String> NAMES = Samples.names("on-demand-n1", 4);

    private final Machine machine = new Machine();
    private final Path nas = share();
    private final Path snapshots = machine.root.resolve("var/lib/rancher/k3s/server/db/snapshots");

    OwnConfigTest() {
        machine.write("etc/rancher/k3s/config.yaml", "node-name: n1\netcd-snapshot-retention: 3\n");
        NAMES.forEach(name -> Programs.write(snapshots.resolve(name), Samples.contentFor(name)));
    }

    private static Path share() {
        Path directory = Programs.newDirectory();
        NAMES.forEach(name -> Programs.write(directory.resolve(name), Samples.contentFor(name)));
        return directory;
    }

    @Test
    void itLiesAboveTheServersFileAndAStoresOwnRulesReplaceTheGeneralOnes() {
        Path other = share();
        machine.write(OWN, "snapshot-retention: 2\nstores:\n  nas:\n    dir: " + nas + "\n");
        machine.write(OWN + ".d/10-other.yaml", "stores:\n  other:\n    dir: " + other + "\n");
        machine.write(OWN + ".d/20-rule.yaml", "stores:\n  other:\n    keep-last: 1\n");

        machine.run("prune").succeededCleanly();

        assertThat(TestNode.namesButSummariesIn(snapshots)).isEqualTo(NAMES.subList(2, 4));
        assertThat(TestNode.namesButSummariesIn(nas)).isEqualTo(NAMES.subList(2, 4));
        assertThat(TestNode.namesButSummariesIn(other)).isEqualTo(NAMES.subList(3, 4));
    }

    @Test
    void offK3sAFileThatIsNamedReplacesItButForItsStores() {
        machine.write(OWN, "snapshot-retention: 1\nstores:\n  nas:\n    dir: " + nas + "\n");
        Path named = machine.write("plain.yaml", "distro: etcd\ndir: " + snapshots + "\n");

        assertThat(machine.run("prune", "--config", named, "--dry-run")
                        .succeededCleanly()
                        .out())
                .contains(" nas ")
                .doesNotContain("remove");
    }

    @Test
    void storeNarrowsAChangeAndAMistypedOrEmptyNameChangesNothing() {
        new StoresConfig().with("nas", "dir: " + nas).on(machine);

        machine.run("prune", "--store", "nass").failed(2, "no store named", "did you mean nas");
        machine.run("delete", NAMES.getFirst(), "--store", "").failed(2, "--store is empty");
        machine.run("prune", "--store", "nas").succeededCleanly();

        assertThat(TestNode.namesButSummariesIn(snapshots)).isEqualTo(NAMES);
        assertThat(TestNode.namesButSummariesIn(nas)).isEqualTo(NAMES.subList(1, 4));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "bad: {dir: /x, keep-dayly: 3}              | the nearest is keep-daily",
                "bad: {bucket: b}                           | the nearest is s3-bucket",
                "bad: {dir: /x, encryption: yes}            | the nearest is encrypt-to",
                "bad: {s3-secret-key=hunter2hunter2: x}     | no key \\\"s3-secret-key\\\"",
                "bad: {dir: /x, keep-daily: often}          | it takes a count",
                "bad: {dir: /x, compression: gzip}          | one of zstd, zip, none",
                "bad: {dir: /x, s3-lock: 30d}               | is for a bucket",
                "bad: {s3-bucket: b, s3-lock: 30}           | such as 30d",
                "bad: {s3-bucket: b, s3-lock-mode: governance} | locks nothing",
                "bad: {s3-folder: f}                        | neither a dir nor an s3-bucket",
                "bad: {dir: relative}                       | absolute path",
                "bad: {dir: NAS/.}                          | location of the store nas",
                "bad: {dir: SNAPSHOTS/below}                | location of the store local",
                "bad: {dir: SNAPSHOTS/../etcd/x}            | inside etcd's own directory",
                "bad: /x                                    | a store takes `key: value` lines",
                "s3: {dir: /x}                              | the name s3 is taken",
                "a b: {dir: /x}                             | a store's name is"
            })
    void aMistakeFailsItsStoreAloneAndNamesItsLine(String store, String words) {
        machine.write(
                OWN,
                "stores:\n  nas: {dir: " + nas + "}\n  "
                        + store.replace("NAS", nas.toString()).replace("SNAPSHOTS", snapshots.toString()) + "\n");

        assertThat(machine.run("list")
                        .failed(3, "config.yaml line 3", words)
                        .neverSaid("hunter2")
                        .out()
                        .lines())
                .hasSize(9);
        machine.run("prune").failed(3, words);
        machine.run("list", "--store", "nas").succeededCleanly();
        machine.run("verify", "file://" + nas.resolve(NAMES.getLast()), "--store", "nas")
                .succeededCleanly();
        assertThat(TestNode.namesButSummariesIn(nas)).isEqualTo(NAMES.subList(1, 4));
    }

    /** Each of these could otherwise put a plain copy where an encrypted one was meant. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "'  encrypt-to: age1x'                        | not indented as far",
                "'    encrypt-to: age1x;    encrypt-to: age1y' | given twice",
                "'    keep-dayly: 1;  plain: {dir: NAS}'      | location of the store nas"
            })
    void aSlipAroundAStoreKeepsEveryCopyOutOfIt(String lines, String words) {
        Path empty = Programs.newDirectory();
        machine.write(
                OWN, ("stores:\n  nas:\n    dir: NAS\n" + lines.replace(';', '\n')).replace("NAS", empty.toString()));

        machine.run("upload").exited(1).said(words);

        assertThat(empty).isEmptyDirectory();
    }

    @Test
    void aStoresWordsAreTakenAsTheyAreWrittenAndWhatMayMisleadGetsAWarning() {
        machine.write(
                OWN,
                "---\nstores:\n  no: {s3-endpoint: 'http://127.0.0.1:1', s3-bucket: b, s3-folder: 007, s3-lock: 6m}\n---\nencrypt-to: age1x\n");

        Result doctor = machine.run("doctor", "--store", "local", "--wait=0")
                .said("m means minutes", "follows the --- in", "line 4");

        assertThat(doctor.out()).containsPattern("stores.no.s3-folder .* 007\n");
    }

    @Test
    void aStoreInTheFolderOfTheS3StoreIsRefused() {
        machine.write(OWN, "stores:\n  twin: {s3-endpoint: 'http://localhost:1', s3-bucket: b, s3-folder: /prod/}\n");

        machine.run("list", "--store", "twin", "--s3", "--s3-endpoint=127.0.0.1:1", "--s3-bucket=b", "--s3-folder=prod")
                .failed(1, "line 2", "location of the store s3");
    }

    @Test
    void anUnknownKeyElsewhereIsAWarning() {
        machine.write(OWN, "keep-daily: 7\nkeep-dayly: 7\nfrobnicate: 1\n");

        assertThat(machine.run("list").succeeded().lines("warning"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("keep-dayly", "line 2", "write keep-daily"),
                        line -> assertThat(line).contains("frobnicate", "line 3"));
    }

    @Test
    void encryptionAtTheTopIsNotTakenForThatOfANamedStore() {
        machine.write(OWN, "encrypt-to: age1x\nstores:\n  nas: {dir: " + nas + "}\n");

        machine.run("list").succeeded().said("encrypts nothing");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffstores:\r\n  nas:\r\n    dir: NAS\r\n    keep-last: 1\r\n",
                "---\nstores:   # ours\n  'nas':\n\n    dir:\t\"NAS/\"\n    keep-last: \"1\"",
                "{\"stores\": {\"nas\": {\"dir\": \"NAS\", \"keep-last\": 1}}}",
                "stores:\n  nas:\n    <<: &usual {keep-last: 1, dir: /x}\n    dir: NAS\n"
            })
    void aFileAsPeopleSaveItMeansTheSame(String text) {
        machine.write(OWN, text.replace("NAS", nas.toString()));

        machine.run("prune", "--store", "nas").succeededCleanly();

        assertThat(TestNode.namesButSummariesIn(nas)).containsExactly(NAMES.getLast());
    }
}
