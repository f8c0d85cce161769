package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.manual.Manual;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a command line is read, and where its values come from. */
class CliTest {
    @TempDir
    Path root;

    private InProcess program;

    @BeforeEach
    void installK3s() {
        program = InProcess.withK3s(root);
    }

    private Result run(String line) {
        return program.run(line);
    }

    /** No etcd is set up, so doctor fails before it opens any connection. It still shows the settings. */
    private String setting(String flags, String name) {
        return run("doctor -o json " + flags)
                .json()
                .path("settings")
                .valueStream()
                .filter(setting -> setting.path("name").asText().equals(name))
                .map(setting -> setting.path("value").asText())
                .findFirst()
                .orElse("unset");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            frobnicate                          | No help topic for 'frobnicate'; the commands are save, list
            lsit                                | did you mean list?
            help prnue                          | did you mean prune?
            --s3-secret-kye MARKER save         | not defined: --s3-secret-kye; did you mean --s3-secret-key?
            delete --s3-secret-kye MARKER       | not defined: --s3-secret-kye
            save --s3-secret-keyMARKER          | not defined: --s3-secret-key...
            save -tMARKER                       | put a space or = after -t
            save --etcd-s3-bukcet b             | did you mean --s3-bucket?
            prune -5                            | not defined: -5
            delete x -qv                        | not defined: -qv
            --keep-daily 3 list                 | list has no --keep-daily
            list --wait 5                       | with a unit
            list --to -MARKER                   | list has no --to
            verify -5 -MARKER                   | not defined: -5
            delete --name -- -5                 | not defined: -5
            list --to --help                    | --to TIME, but the flag --help follows it
            prune --s3-folder --dry-run         | --s3-folder PREFIX, but the flag --dry-run follows it
            --s3-folder -dry-run=true prune     | the flag -dry-run follows it
            --keep-within --dry-run prune       | --keep-within SPAN, but the flag --dry-run
            delete x --name -q                  | write --name=VALUE
            save --name --dry-run               | the flag --dry-run follows it
            save -t --etcd-s3-secret-key=MARKER | the flag --etcd-s3-secret-key follows it
            --store                             | flag needs an argument
            save extra                          | does not take any arguments
            save --s3 false                     | does not take any arguments
            delete                              | no snapshots given for removal
            list -o JSON                        | invalid output format: JSON
            save --name a/b                     | cannot start a file name
            save --name .hidden                 | cannot start a file name
            prune --name=                       | cannot start a file name
            save --node-name ../x               | may hold only
            prune --snapshot-retention five     | a whole number
            prune --keep-daily 0                | would keep nothing
            prune --keep-within 7               | such as 36h
            save --keep-daily 3                 | add --prune
            save --dry-run                      | save has no --dry-run
            save --s3-timeout 300               | with a unit
            save --s3=maybe                     | true or false
            save --dir                          | flag needs an argument
            save --bucket b                     | did you mean --s3-bucket
            save --s3-secret-kye=MARKER         | not defined: --s3-secret-kye
            save --config absent.yaml           | does not exist
            save -s https://u:MARKER@other:6443 | not a loopback address
            save --endpoints ftp://u:MARKER@x   | for --endpoints
            save --cert a                       | go together
            save --user root                    | needs a password
            list --distro k0s                   | one of k3s, rke2
            list --store s3                     | S3, which is off
            upload                              | S3, which is off
            """)
    void wrongUsageGetsOneSentenceAndChangesNothing(String line, String sentence) {
        String before = TestNode.fingerprint(root);
        assertThat(run(line).failed(2, sentence).neverSaid("MARKER").out()).isEmpty();
        assertThat(TestNode.fingerprint(root)).isEqualTo(before);
    }

    @Test
    void everyCommandsHelpHasAnExampleThatParses() {
        assertThat(run("").succeeded().out())
                .isEqualTo(run("etcd-snapshot --help").out())
                .contains("Examples:");
        assertThat(run("--version").out()).matches("etcd-snapshot \\d+\\.\\d+\\.\\d+\n");
        for (Manual.Page manual : CommandTree.whole().manual().commands()) {
            assertThat(run(manual.name() + " -h").succeeded().out())
                    .isEqualTo(run("help " + manual.name()).out())
                    .contains(manual.examples())
                    .contains("--help-all")
                    .satisfies(page -> assertThat(page.lines()).hasSizeLessThanOrEqualTo(70));
            assertThat(run(manual.name() + " --help-all").succeeded().out())
                    .contains(
                            manual.options().stream().map(OptionInfo::spelling).toList())
                    .contains("Exit codes:");
            assertThat(manual.examples())
                    .isNotEmpty()
                    .allSatisfy(example -> assertThat(RequestParser.parse(
                                    List.of(example.replace("sudo ", "").split(" "))))
                            .isInstanceOfSatisfying(
                                    Request.Run.class,
                                    parsed -> assertThat(parsed.strays()).isEmpty()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "-name x,x",
        "--name=a=b,a=b",
        "--name=--s3,--s3",
        "--name --s4,--s4",
        "--name -1,-1",
        "--name s3,s3",
        "--name a --name b,b",
        "--name @file,@file",
        "--name ${HOME},${HOME}",
        "--name \"q\",\"q\"",
        "--name --,--"
    })
    void valuesAreReadAsGoReadsThem(String flags, String name) {
        assertThat(setting(flags, "name")).isEqualTo(name);
    }

    @Test
    void theCommandLineBeatsTheFileWhichBeatsTheEnvironment() {
        assertThat(setting("-s https://127.0.0.1:6443", "node-name")).isEqualTo("host.example");
        program.environment().putAll(Map.of("K3S_NODE_NAME", "variable", "RKE2_NODE_NAME", "not-ours"));
        assertThat(setting("", "node-name")).isEqualTo("variable");

        Programs.write(
                root.resolve("etc/rancher/k3s/config.yaml"),
                "node-name: file\nwith-node-id: true\netcd-snapshot-name: scheduled\netcd-snapshot-compress: yes");
        Programs.write(root.resolve("etc/rancher/node/id"), "0a1b2c3d\n");
        assertThat(setting("", "node-name")).isEqualTo("file-0a1b2c3d");
        assertThat(setting("", "name")).isEqualTo("on-demand");
        assertThat(setting("--node-name flag", "node-name")).isEqualTo("flag");
        assertThat(setting("--snapshot-compress=F", "snapshot-compress")).isEqualTo("false");
    }

    @Test
    void theConfigVariableBeatsTheFlag() {
        program.environment()
                .put(
                        "K3S_CONFIG_FILE",
                        Programs.write(root.resolve("a.yaml"), "name: variable").toString());
        Programs.write(root.resolve("b.yaml"), "name: flag");
        assertThat(setting("-c b.yaml", "name")).isEqualTo("variable");
    }

    @Test
    void aBadValueInAFileIsNamedWithItsLine() {
        Programs.write(root.resolve("etc/rancher/k3s/config.yaml.d/x.yaml"), "\netcd-snapshot-retention: five");
        run("prune").failed(2, "five", "x.yaml line 2");
    }

    @Test
    void theDataDirectoryTellsTheDistribution() {
        Programs.write(root.resolve("home/data/agent/pod-manifests/etcd.yaml"), "");
        Programs.write(root.resolve("var/lib/rancher/rke2/leftover"), "");
        assertThat(setting("", "distro")).isEqualTo("k3s");
        assertThat(setting("-d ~/data", "distro")).isEqualTo("rke2");
    }

    @Test
    void aMachineWithNothingSaysSo() {
        Programs.run("rm", "-r", root.resolve("var")).succeeded();
        run("save").failed(2, "found no k3s, RKE2 or kubeadm");
        run("list").failed(2, "found no k3s, RKE2 or kubeadm");
    }

    @Test
    void aServerThatTakesNoSnapshotsPrunesNoneByDefault() {
        Programs.write(root.resolve("etc/rancher/k3s/config.yaml"), "etcd-disable-snapshots: true");
        run("prune").succeededCleanly().said("nothing is pruned");
    }

    @Test
    void aFullLogIsRotatedAndOldCopiesGo() {
        Path log = Programs.write(root.resolve("logs/s.log"), new byte[50 << 20]);
        Programs.write(log.resolveSibling("s-2020-01-01T00-00-00.000.log.gz"), "");
        run("list --log " + log).succeeded();

        assertThat(log).hasContent("Name Location Size Created");
        assertThat(TestNode.namesIn(log.getParent())).hasSize(2).noneMatch(name -> name.contains("2020"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--dry-run prune",
                "-keep-daily 3 etcd-snapshot --dry-run=T prune",
                "--name list prune",
                "--keep-daily -1 --s3-folder= --dry-run prune",
                "--c= --q -- prune",
                "prune ignored",
                "ls ignored",
                "delete -- --s3 -5",
                "delete list delete -",
                "list --snapshot-retention= --s3-sse=none --snapshot-compress --endpoints x:1 -t x"
            })
    void whatTheFirstReleaseAcceptedIsStillAccepted(String line) {
        run(line).succeeded();
    }

    /** Each line of the file has a command, or a star for all of them, and a flag from that release's man pages. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "save",
                "list",
                "prune",
                "delete",
                "upload",
                "reconcile",
                "verify",
                "download",
                "status",
                "doctor"
            })
    void eachFlagOfTheFirstReleaseIsAcceptedWithOneDashOrTwo(String command) {
        List<String> flags = Programs.read(Path.of("src/test/resources/format-1/flags.txt"))
                .lines()
                .map(line -> line.split(" ", 2))
                .filter(words -> words[0].equals("*") || words[0].equals(command))
                .flatMap(words -> Stream.of("-" + words[1] + "=false", "--" + words[1] + "=false"))
                .toList();

        assertThat(flags).contains("--etcd-s3=false");
        assertThat(RequestParser.parse(
                        Stream.concat(flags.stream(), Stream.of(command)).toList()))
                .isInstanceOf(Request.Run.class);
    }

    @Test
    void helpShowsOnlyTheFlagsThatAffectItsCommandWithTheCommonOnesFirst() {
        assertThat(run("list --help-all").out())
                .containsSubsequence("--name PREFIX", "--store local", "--output", "--s3-bucket NAME", "--data-dir")
                .doesNotContain(
                        "--snapshot-compress", "--endpoints", "--wait", "--s3-sse", "retention", "--etcd-server");
        assertThat(run("save --help").out())
                .contains("--keep-daily N", "\n  S3      --s3, ")
                .doesNotContain("--s3-sse");
        assertThat(run("save --help-all").out())
                .containsSubsequence(
                        "--snapshot-compress ", "--keep-daily N", "--s3-sse", "--wait", "--endpoints URLS");
    }

    @Test
    void aBadValueForTheServersScheduleDoesNotStopAListing() {
        Programs.write(
                root.resolve("etc/rancher/k3s/config.yaml"),
                "etcd-snapshot-retention: five\netcd-snapshot-compress: maybe\netcd-s3: false\netcd-s3-insecure: maybe");

        run("list").succeededCleanly();
    }

    @Test
    void aUsageErrorInsideSaveExitsTwo() {
        Path manifest = Programs.write(root.resolve("etcd.yaml"), "spec: {containers: [{name: other}]}");

        run("save --distro kubeadm --data-dir data --etcd-manifest " + manifest)
                .failed(2, "has no container named etcd");
    }

    @Test
    void debugTellsWhyADefaultWasTaken() {
        Programs.write(root.resolve("var/lib/rancher/k3s/agent/client-kubelet.crt"), "torn");

        run("list --debug").succeeded().said("Going on without the kubelet's certificate", "holds no PEM certificate");
    }

    @Test
    void aFileThatTheVariableOverridesGivesOnlyClues() {
        program.environment()
                .put(
                        "K3S_CONFIG_FILE",
                        Programs.write(root.resolve("a.yaml"), "").toString());
        Programs.write(root.resolve("b.yaml"), "wait: 5");

        run("list -c b.yaml").succeededCleanly();
    }

    @Test
    void aUsageErrorGoesToTheLog() {
        run("list --log log -o bad").exited(2);

        assertThat(root.resolve("log")).content().contains("invalid output format");
    }

    @Test
    void aStoreThatCannotBeSetUpIsAFailureOfTheWorkAndNotOfUsage() {
        Path huge = Programs.write(root.resolve("kubeconfig"), new byte[2 << 20]);

        run("list --store s3 --s3 --s3-config-secret x --kubeconfig " + huge)
                .failed(1, "the Secret x", "limit of 1 MiB");
    }
}
