package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.testbed.Programs;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

class CredentialsFileTest {
    @TempDir
    Path directory;

    private CredentialsFile file(String text) {
        return at(Programs.write(directory.resolve("credentials"), text));
    }

    private CredentialsFile at(Path credentials) {
        return new CredentialsFile(credentials, directory.resolve("config"), Optional.empty());
    }

    private AwsCredentials keys(String text) {
        return file(text).provider().orElseThrow().resolveCredentials();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[default]\naws_access_key_id=id\naws_secret_access_key=s/e+c=r:t",
                "[default]\naws_access_key_id: id\naws_secret_access_key: s/e+c=r:t\n",
                "\uFEFF[default]\r\naws_access_key_id = id \r\n\r\naws_secret_access_key = s/e+c=r:t\r\n",
                "# ours\n[default] ; [the first]\n; old\naws_access_key_id = id # new\naws_secret_access_key = s/e+c=r:t\t; x",
                "[default]\naws_access_key_id = 'id'#new\naws_secret_access_key = \"s/e+c=r:t\" ; x",
                "[default]\n\"aws_access_key_id\" = `id`\n`aws_secret_access_key`: \"\"\"s/e+c=r:t\"\"\"",
                "  [ default ]\n\tAWS_ACCESS_KEY_ID\t=\tid\n    aws_secret_access_key = s/e+\\\n   c=r:t",
                "a=b\n[default]\naws_access_key_id=old\naws_secret_access_key=s/e+c=r:t\n[my own]\nnote=`two\nlines`\n[default]\naws_access_key_id=id",
                "[default]\naws_access_key_id=id\naws_secret_access_key=s/e+c=r:t\naws_session_token=\ns3 =\n  max_queue_size = 9"
            })
    void everyWayToWriteItGivesTheSameKeys(String text) {
        AwsCredentials keys = keys(text);

        assertThat(keys.accessKeyId()).isEqualTo("id");
        assertThat(keys.secretAccessKey()).isEqualTo("s/e+c=r:t");
        assertThat(keys).isNotInstanceOf(AwsSessionCredentials.class);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {"a#b;c|a#b;c", "\"a #b\"|a #b", "it's|it's"})
    void aSecretMayHoldAnyCharacter(String written, String secret) {
        assertThat(keys("[default]\naws_access_key_id=id\naws_session_token=t\naws_secret_access_key=" + written))
                .isInstanceOfSatisfying(AwsSessionCredentials.class, keys -> {
                    assertThat(keys.secretAccessKey()).isEqualTo(secret);
                    assertThat(keys.sessionToken()).isEqualTo("t");
                });
    }

    @Test
    void aProcessComesBeforeTheKeysBesideIt() {
        assertThat(keys("""
                [my own]
                odd key: 1
                [default]
                aws_access_key_id: id
                aws_secret_access_key: secret
                credential_process: true; echo '{"Version":1,"AccessKeyId":"made","SecretAccessKey":"s"}'
                """).accessKeyId()).isEqualTo("made");
    }

    @Test
    void aProfileMayLieInTheConfigFileButTheOtherFileComesFirst() {
        Path config = Programs.write(directory.resolve("config"), """
         [default]
         credential_process = echo '{"Version":1,"AccessKeyId":"of-default","SecretAccessKey":"s"}'
         [profile backup]
         region = eu-west-1
         s3 =
           max_concurrent_requests = 2
         credential_process = echo '{"Version":1,"AccessKeyId":"of-backup","SecretAccessKey":"s"}'
         """);

        assertThat(keys("").accessKeyId()).isEqualTo("of-default");
        assertThat(keys("[default]\naws_access_key_id=id\naws_secret_access_key=s")
                        .accessKeyId())
                .isEqualTo("id");
        assertThat(new CredentialsFile(directory.resolve("absent"), config, Optional.of("backup"))
                        .provider()
                        .orElseThrow()
                        .resolveCredentials()
                        .accessKeyId())
                .isEqualTo("of-backup");
    }

    @Test
    void aMissingFileOrProfileHasNoKeys() {
        assertThat(at(directory.resolve("absent")).provider()).isEmpty();
        assertThat(file("[other]\naws_access_key_id=id\n").provider()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"MARKER", "[MARKER", "= MARKER", "key = `MARKER\nmore", "\"MARKER = 1"})
    void aBadLineIsNamedAndNotQuoted(String line) {
        CredentialsFile file = file("[default]\n" + line);

        assertThatThrownBy(file::provider)
                .hasMessageContainingAll(file.path().toString(), "line 2")
                .hasMessageNotContaining("MARKER");
    }

    @Test
    void whatIsNoTextFileIsNamed() {
        Path wide = Programs.write(directory.resolve("wide"), "[default]\n".getBytes(UTF_16));

        assertThatThrownBy(at(wide)::provider).hasMessageContainingAll(wide.toString(), "line 1");
        assertThatThrownBy(at(directory)::provider).hasMessageContaining(directory + " cannot be used");
    }
}
