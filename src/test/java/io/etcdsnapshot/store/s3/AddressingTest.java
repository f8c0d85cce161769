package io.etcdsnapshot.store.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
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
    void noProxyIsReadAsGoReadsIt(URI target, String noProxy, boolean exempt) {
        assertThat(Proxies.isExempt(target, noProxy)).isEqualTo(exempt);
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
