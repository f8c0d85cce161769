package io.etcdsnapshot.recover.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.text.Json;
import java.util.Base64;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelocationTest {
    private static ObjectNode mended(String kind, String object) {
        return new Relocation("shop", "copy")
                .mended(
                        BuiltInKinds.named(kind),
                        (ObjectNode) Json.parse(object.replace('\'', '"').getBytes(UTF_8)),
                        Set.of("db"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            db.shop.svc.cluster.local:5432   | db.copy.svc.cluster.local:5432
            *.any.shop.svc                   | *.any.copy.svc
            postgres://u:p@db.shop:5432/shop | postgres://u:p@db.copy:5432/shop
            db-0.db.shop,db.shop             | db-0.db.copy,db.copy
            system:serviceaccount:shop:web   | system:serviceaccount:copy:web
            --namespace=shop                 | --namespace=copy
            namespace: "shop"                | namespace: "copy"
            shop.svc.cluster.local           | copy.svc.cluster.local
            ${DB:-db.shop:5432}              | ${DB:-db.copy:5432}
            kubectl -n shop get pods         | kubectl -n copy get pods
            /api/v1/namespaces/shop/pods     | /api/v1/namespaces/copy/pods
            shop                             | shop
            echo -n shop                     | echo -n shop
            db.shop.example.com              | db.shop.example.com
            example.shop                     | example.shop
            my-db.shop                       | my-db.shop
            db.shop-2.svc                    | db.shop-2.svc
            db.workshop.svc                  | db.workshop.svc
            --namespace=shopping             | --namespace=shopping
            """)
    void textIsMendedOnlyWhereItMeansTheNamespace(String text, String expected) {
        String value = Json.compact(TextNode.valueOf(text));
        assertThat(mended("ConfigMap", "{'metadata':{},'data':{'a':" + value + "}}")
                        .at("/data/a")
                        .asText())
                .isEqualTo(expected);
        assertThat(mended("Secret", "{'metadata':{},'data':{'a':'" + encoded(text) + "'}}")
                        .at("/data/a")
                        .asText())
                .isEqualTo(encoded(expected));
    }

    private static String encoded(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    @Test
    void fieldsThatNameItAreMended() {
        String object = """
                {'metadata':{'name':'shop','namespace':'%1$s','labels':{'app':'shop'}},
                 'subjects':[{'name':'shop','namespace':'%1$s'},{'namespace':'other'}],
                 'env':[{'name':'POD_NAMESPACE','value':'%1$s'},{'name':'DATABASE','value':'shop'}],
                 'matchLabels':{'kubernetes.io/metadata.name':'%1$s'},
                 'args':['-n','%1$s','--namespace','%1$s'],'namespaceSelector':{'matchLabels':{'name':'%1$s'}},
                 'matchExpressions':[{'key':'kubernetes.io/metadata.name','values':['%1$s','other']},{'key':'app','values':['shop']}]}
                """;
        assertThat(mended("RoleBinding", object.formatted("shop")))
                .isEqualTo(mended("RoleBinding", object.formatted("copy")));
        assertThat(Json.compact(mended("RoleBinding", object.formatted("shop"))).split("shop"))
                .hasSize(6);
    }

    @Test
    void whatMayStillMeanItIsFound() {
        ObjectNode copy = mended(
                "ConfigMap",
                "{'metadata':{'name':'shop','labels':{'app':'shop'}},'data':{'a':'shop/db','b':'db.shop','c':'workshop'}}");

        assertThat(new Relocation("shop", "copy").mentionsIn(BuiltInKinds.named("ConfigMap"), copy))
                .containsExactly("data.a");
    }

    @Test
    void aServiceKeepsNoAddressAndNoMarkOfASyncer() {
        assertThat(Json.compact(mended("Service", """
                {'metadata':{'uid':'1','labels':{'kustomize.toolkit.fluxcd.io/name':'a'},
                  'annotations':{'metallb.io/loadBalancerIPs':'192.0.2.1','external-dns.alpha.kubernetes.io/hostname':'a','note':'b'}},
                 'spec':{'clusterIP':'10.0.0.9','loadBalancerIP':'192.0.2.1','externalIPs':['192.0.2.2'],'healthCheckNodePort':30001,
                  'ports':[{'port':80,'nodePort':30000}]}}
                """)))
                .isEqualTo("{'metadata':{'labels':{},'annotations':{'note':'b'}},'spec':{'ports':[{'port':80}]}}"
                        .replace('\'', '"'));
    }
}
