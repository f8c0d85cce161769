package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Affects;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.store.s3.S3Settings;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** What each new object asks of the bucket. */
@Affects(Concern.NEW_OBJECTS)
public final class NewObjectOptions {
    private enum Encryption {
        AES("AES256"),
        KMS("aws:kms"),
        KMS_TWICE("aws:kms:dsse");

        private final String header;

        Encryption(String header) {
            this.header = header;
        }

        @Override
        public String toString() {
            return header;
        }
    }

    @Option(
            names = {"--s3-sse", "--etcd-s3-sse"},
            paramLabel = "AES256|aws:kms|aws:kms:dsse",
            description = "Ask the store to encrypt new objects.")
    private Optional<Encryption> encryption = Optional.empty();

    @Option(
            names = {"--s3-sse-kms-key-id", "--etcd-s3-sse-kms-key-id"},
            paramLabel = "ID",
            converter = HeaderValue.class,
            description = "The KMS key to encrypt with. It implies --s3-sse aws:kms.")
    private String keyId = "";

    @Option(
            names = {"--s3-storage-class", "--etcd-s3-storage-class"},
            paramLabel = "CLASS",
            converter = HeaderValue.class,
            description = "The storage class of new snapshots.")
    private String storageClass = "";

    S3Settings.Writing writing() {
        if (!keyId.isEmpty() && encryption.equals(Optional.of(Encryption.AES))) {
            throw Failure.usage("--s3-sse-kms-key-id goes with --s3-sse aws:kms, not " + Encryption.AES);
        }
        String implied = keyId.isEmpty() ? "" : Encryption.KMS.header;
        return new S3Settings.Writing(
                encryption.map(chosen -> chosen.header).orElse(implied), keyId, storageClass.toUpperCase(Locale.ROOT));
    }

    static final class HeaderValue implements Conversions.Converter<String> {
        @Override
        public String convert(String text) {
            if (!text.matches("\\p{Graph}*")) {
                throw new TypeConversionException("one word of plain ASCII");
            }
            return text;
        }
    }
}
