package io.etcdsnapshot.kube;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.kube.StubApiServer.Answer;
import io.etcdsnapshot.kube.StubApiServer.Asked;
import io.etcdsnapshot.testbed.Programs;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the library gets wrong by itself. Each test stands for some code of ours, which can go once that test fails. */
class Fabric8Test {
    @AutoClose
    private final StubApiServer server = new StubApiServer();

    private KubernetesClient client(String user) {
        Config config = Config.empty();
        KubeConfigUtils.merge(
                config,
                null,
                KubeConfigUtils.parseConfig(server.kubeconfig(user).toFile()));
        return new KubernetesClientBuilder().withConfig(config).build();
    }

    @Test
    void itDoesNotKeepThePauseThatABusyServerAsksFor() {
        server.answers.add(Answer.busy(3600));
        try (KubernetesClient client = client("")) {
            assertThat(client.raw("/a")).isEqualTo("{}");
        }
        assertThat(server.asked).hasSize(2);
    }

    @Test
    void itsListingEndsWithTheFirstPage() {
        server.answers.addAll(List.of(Answer.page("{}", "more"), Answer.page("{}", "")));
        try (KubernetesClient client = client("")) {
            assertThat(client.configMaps()
                            .inAnyNamespace()
                            .list(new ListOptionsBuilder().withLimit(1L).build())
                            .getItems())
                    .hasSize(1);
        }
    }

    @Test
    void itsModelsTakeANameForPartOfTheAddress() {
        try (KubernetesClient client = client("")) {
            client.rbac().clusterRoles().withName("who?").get();
        }
        assertThat(server.asked).map(Asked::uri).containsExactly("/apis/rbac.authorization.k8s.io/v1/clusterroles/who");
    }

    @Test
    void itPassesOverATokenFile() {
        Path token = Programs.write(server.file("token"), "t");
        try (KubernetesClient client = client("tokenFile: " + token)) {
            assertThat(client.raw("/a")).isNotNull();
        }
        assertThat(server.asked).map(Asked::login).containsExactly("null");
    }

    @Test
    void itRunsAPluginThroughAShellAndLosesTheTokenOfOneThatWarns() {
        String plugin = server.plugin("""
                echo "$2" >argument
                echo 'warning: [old' >&2
                echo '{"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": "t"}}'""");
        try (KubernetesClient client = client(plugin)) {
            assertThat(client.raw("/a")).isNotNull();
        }
        assertThat(server.file("argument")).content().isEqualTo("a \n");
        assertThat(server.asked).map(Asked::login).containsExactly("null");
    }
}
