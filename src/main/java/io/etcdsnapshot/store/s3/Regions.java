package io.etcdsnapshot.store.s3;

import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.S3Client;

/** Finds out which region a bucket is in. */
final class Regions {
    private static final String HEADER = "x-amz-bucket-region";
    private static final Pattern IN_ERROR = Pattern.compile("(?:<Region>|expecting (?:'|&#39;|&apos;))([\\w-]+)");

    /**
     * Asks as a server does. Keys that are limited to a folder may not ask that, but a listing that goes to the wrong
     * region is told the right one too.
     */
    static String discover(S3Client s3, Bucket bucket) {
        return ask(() -> Optional.ofNullable(s3.getBucketLocation(request -> request.bucket(bucket.name()))
                                .locationConstraintAsString())
                        .map(location -> location.equals("EU") ? "eu-west-1" : location))
                .or(() -> ask(() -> {
                    s3.listObjectsV2(request -> request.bucket(bucket.name())
                            .prefix(bucket.keyPrefix())
                            .delimiter("/")
                            .encodingType("url")
                            .maxKeys(1));
                    return Optional.empty();
                }))
                .filter(region -> region.matches("[\\w-]+")) // It may become part of a host name.
                .orElse(S3Settings.DEFAULT_REGION);
    }

    private static Optional<String> ask(Supplier<Optional<String>> request) {
        try {
            return request.get();
        } catch (AwsServiceException e) {
            if (Refusals.mayPass(e)) {
                throw e;
            }
            return namedIn(e);
        }
    }

    static Optional<String> namedIn(AwsServiceException refusal) {
        return refusal.awsErrorDetails().sdkHttpResponse().firstMatchingHeader(HEADER);
    }

    /** Some stores name the region only in an error's body, which the SDK does not keep. */
    static SdkHttpResponse withRegionFrom(String body, SdkHttpResponse error) {
        Matcher named = IN_ERROR.matcher(body);
        return error.firstMatchingHeader(HEADER).isEmpty() && named.find()
                ? error.toBuilder().putHeader(HEADER, named.group(1)).build()
                : error;
    }

    private Regions() {}
}
