package io.etcdsnapshot.store.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.http.Proxies;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.os.Host;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressingTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://s3.corp.test       | .corp.test            | true
            http://corp.test          | .corp.test            | false
            http://corp.test          | a, CORP.test          | true
            http://s3.corp.test       | *.corp.test           | true
            http://notcorp.test       | corp.test             | false
            https://corp.test         | corp.test:443         | true
            https://corp.test:9000    | corp.test:443         | false
            http://192.0.2.9          | 192.0.2.0/28          | true
            http://192.0.2.17         | 192.0.2.0/28          | false
            http://192.0.2.9:9000     | 192.0.2.9:9000        | true
            http://[2001:db8::1]      | 192.0.2.0/0,2001:db8::/32 | true
            http://s3.test            | *                     | true
            http://127.0.0.1:9000     | other                 | true
            """)
    void noProxyIsReadAsGoReadsIt(String target, String noProxy, boolean exempt) {
        Url url = Url.parse(target).orElseThrow();
        assertThat(Proxies.isExempt(url.host(), url.port(), noProxy)).isEqualTo(exempt);
    }

    @ParameterizedTest
    @CsvSource({
        "store.test,dns,b-1.store.test,true",
        "store.test,path,b-1.store.test,false",
        "store.test,dns,b-2.store.test,false",
        "store.test,dns,store.test,true",
        "my_store:9000,dns,b-1.my_store:9000,true",
        "s3.amazonaws.com,auto,b-1.s3.dualstack.eu-west-1.amazonaws.com,true",
        "s3.amazonaws.com,auto,.eu-west-1.amazonaws.com,true",
        "s3.amazonaws.com,auto,s3.amazonaws.com,true"
    })
    void noProxyMayNameTheHostThatRequestsGoTo(String endpoint, String lookup, String noProxy, boolean exempt) {
        var bucket = new Bucket(endpoint, "", false, "b-1", lookup, "", "", false);
        Path root = Path.of("/");
        var host = new Host(
                Map.of("HTTPS_PROXY", "proxy.test", "NO_PROXY", noProxy), root, root, root, false, Clock.systemUTC());

        assertThat(Proxies.choose("", bucket.url(), bucket.host("eu-west-1"), host)
                        .isEmpty())
                .isEqualTo(exempt);
    }

    @ParameterizedTest
    @CsvSource({
        "http://my_store:9000,http://my_store:9000",
        "https://_a.b_,https://_a.b_",
        "http://my_name:my_word@proxy.test,http://proxy.test",
        "http://me:word@my_proxy:3128,http://my_proxy:3128",
        "http://my_store:port,",
        "http://my_store:99999,",
        "socks5://my_proxy,"
    })
    void aHostMayHaveUnderscores(String text, String shown) {
        assertThat(Url.parse(text).map(Url::toString).orElse(null)).isEqualTo(shown);
    }

    @ParameterizedTest
    @CsvSource({"'',''", "prod,prod/", "a//b/./,a/b/", "a/../b,b/", "/lead,/lead/", ".,''"})
    void theFolderIsCleanedAsAServerCleansIt(String folder, String prefix) {
        assertThat(new Bucket("h", "", false, "b", "", "", folder, false).keyPrefix())
                .isEqualTo(prefix);
    }

    @ParameterizedTest
    @CsvSource({
        "s3.amazonaws.com,b,true",
        "s3.amazonaws.com,a.b,false",
        "http://s3.eu-west-1.amazonaws.com,a.b,true",
        "storage.googleapis.com,b,true",
        "minio.test:9000,b,false"
    })
    void onlyKnownVendorsGetTheBucketInTheHostName(String endpoint, String name, boolean virtualHost) {
        assertThat(new Bucket(endpoint, "", false, name, "", "", "", false).usesVirtualHost())
                .isEqualTo(virtualHost);
    }
}
