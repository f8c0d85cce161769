package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.store.s3.S3Settings;
import picocli.CommandLine.Option;

/** Where the bucket is, and who we are there. A config Secret stands in for all of these, or for none. */
public final class BucketOptions {
    @Option(
            names = {"--s3-endpoint", "--etcd-s3-endpoint"},
            paramLabel = "HOST",
            defaultValue = S3Settings.DEFAULT_ENDPOINT,
            description = "The store's [scheme://]host[:port].")
    @Source(masked = Source.Masked.LOGIN_IN_URL)
    private String endpoint = "";

    @Option(
            names = {"--s3-endpoint-ca", "--etcd-s3-endpoint-ca"},
            paramLabel = "FILE",
            description = "Trust only these CAs: paths or base64 texts of PEM files, separated by spaces.")
    private String ca = "";

    @Option(
            names = {"--s3-skip-ssl-verify", "--etcd-s3-skip-ssl-verify"},
            description = "Accept any certificate from the store.")
    private boolean skipVerify;

    @Option(
            names = {"--s3-insecure", "--etcd-s3-insecure"},
            description = "Use plain HTTP.")
    private boolean insecure;

    @Option(
            names = {"--s3-access-key", "--etcd-s3-access-key"},
            paramLabel = "KEY",
            description = "The access key.")
    @Source(variables = "AWS_ACCESS_KEY_ID")
    private Secret accessKey = new Secret("");

    @Option(
            names = {"--s3-secret-key", "--etcd-s3-secret-key"},
            paramLabel = "KEY",
            description = "The secret key.")
    @Source(variables = "AWS_SECRET_ACCESS_KEY")
    private Secret secretKey = new Secret("");

    @Option(
            names = {"--s3-session-token", "--etcd-s3-session-token"},
            paramLabel = "TOKEN",
            description = "The session token of temporary keys.")
    @Source(variables = "AWS_SESSION_TOKEN")
    private Secret sessionToken = new Secret("");

    @Option(
            names = {"--s3-bucket", "--etcd-s3-bucket"},
            paramLabel = "NAME",
            description = "The bucket, which has to exist.")
    private String name = "";

    @Option(
            names = {"--s3-bucket-lookup-type", "--etcd-s3-bucket-lookup-type"},
            paramLabel = "auto|dns|path",
            description = "Whether the bucket's name goes in the host name or in the path.")
    private String lookup = "";

    @Option(
            names = {"--s3-region", "--etcd-s3-region"},
            paramLabel = "NAME",
            defaultValue = S3Settings.DEFAULT_REGION,
            description = "The bucket's region.")
    private String region = "";

    @Option(
            names = {"--s3-folder", "--etcd-s3-folder"},
            paramLabel = "PREFIX",
            description = "The folder in the bucket.")
    private String folder = "";

    @Option(
            names = {"--s3-proxy", "--etcd-s3-proxy"},
            paramLabel = "URL",
            description = "A proxy for S3 alone, or none. When absent, HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply.")
    @Source(masked = Source.Masked.LOGIN_IN_URL)
    private String proxy = "";

    S3Settings settings(LinkLimits limits, S3Settings.Writing writing) {
        String host = endpoint.isEmpty() ? S3Settings.DEFAULT_ENDPOINT : endpoint;
        return new S3Settings(
                new Bucket(host, ca, skipVerify, name, lookup, region, folder, insecure),
                new S3Settings.Keys(accessKey, secretKey, sessionToken),
                new Secret(proxy),
                limits,
                writing);
    }
}
