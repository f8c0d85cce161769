package io.etcdsnapshot.store.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.Abortable;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.s3.model.AbortMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.DeleteObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;

/**
 * Takes a 200 for a success only if it has what the request was for. Stores send errors under that status, and proxies
 * send pages of their own. Such an answer is made into a 502 before the SDK reads it, so it is retried and reported like
 * any other error.
 */
final class Proofs implements ExecutionInterceptor {
    /** The error code of an answer that claims success and does not show it. */
    static final String MISSING = "UnprovenSuccess";

    private static final int BAD_GATEWAY = 502;
    private static final ExecutionAttribute<Optional<InputStream>> BODY = new ExecutionAttribute<>("ProvenBody");
    private static final Pattern ERROR = element("Error[\\s>]");
    private static final Pattern LISTING = element("(ListBucketResult|IsTruncated|KeyCount)[\\s>/]");
    /** A store that keeps no versions may answer with its plain listing. */
    private static final Pattern VERSIONS = element("(ListVersionsResult|ListBucketResult|IsTruncated)[\\s>/]");

    private static final Pattern UPLOAD_ID = element("UploadId>[^<]");
    private static final Pattern ETAG = element("ETag>(<!|[^<])");
    private static final Pattern RANGE = Pattern.compile("bytes[ =](\\d{1,18})-(\\d{1,18})(?:/(\\d{1,18}|\\*))?");

    private static Pattern element(String rest) {
        return Pattern.compile("<(\\w+:)?" + rest);
    }

    @Override
    public SdkHttpResponse modifyHttpResponse(Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
        SdkHttpResponse response = context.httpResponse();
        Optional<InputStream> stream = context.responseBody();
        boolean download = context.request() instanceof GetObjectRequest && response.isSuccessful();
        String body = download ? "" : stream.map(Proofs::text).orElse("");
        attributes.putAttribute(BODY, download ? stream : stream.map(_ -> bytes(body)));
        if (!response.isSuccessful()) {
            return Regions.withRegionFrom(body, response);
        }
        Optional<String> error = errorIn(context.request(), response, body);
        if (error.isEmpty()) {
            return response;
        }
        if (download && stream.orElse(null) instanceof Abortable unwanted) {
            unwanted.abort();
        }
        attributes.putAttribute(BODY, error.map(Proofs::bytes));
        return response.toBuilder()
                .statusCode(BAD_GATEWAY)
                .removeHeader("Content-Length")
                .build();
    }

    @Override
    public Optional<InputStream> modifyHttpResponseContent(
            Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
        return attributes.getAttribute(BODY);
    }

    /** One character for each byte, so that the SDK gets the same bytes back. */
    private static String text(InputStream body) {
        try (body) {
            return new String(body.readAllBytes(), ISO_8859_1);
        } catch (IOException e) {
            throw SdkClientException.create("the answer broke off", e);
        }
    }

    private static InputStream bytes(String text) {
        return new ByteArrayInputStream(text.getBytes(ISO_8859_1));
    }

    private static Optional<String> errorIn(SdkRequest request, SdkHttpResponse response, String body) {
        return ERROR.matcher(body).find()
                ? Optional.of(body)
                : lacking(request, response, body)
                        .map(proof -> "<Error><Code>%s</Code><Message>it answered %s without %s</Message></Error>"
                                .formatted(MISSING, response.statusCode(), proof));
    }

    private static Optional<String> lacking(SdkRequest request, SdkHttpResponse response, String body) {
        boolean tagged = has(response, "ETag");
        boolean object = tagged || has(response, "Last-Modified");
        return switch (request) {
            case PutObjectRequest _, UploadPartRequest _ -> unless(tagged, "an ETag");
            case CreateMultipartUploadRequest _ ->
                unless(UPLOAD_ID.matcher(body).find(), "an upload id");
            case CompleteMultipartUploadRequest _ -> unless(ETAG.matcher(body).find(), "an ETag");
            case ListObjectsV2Request _ -> unless(LISTING.matcher(body).find(), "a listing");
            case ListObjectVersionsRequest _ -> unless(VERSIONS.matcher(body).find(), "a listing");
            case DeleteObjectRequest _, AbortMultipartUploadRequest _ -> unless(body.isBlank(), "confirming it");
            case HeadObjectRequest _ -> unless(object, "an object");
            case GetObjectRequest get ->
                unless(object, "an object")
                        .or(() -> unless(covers(response, get.range()), "the range that we asked for"));
            default -> Optional.empty();
        };
    }

    /** HTTP allows a 200 with the whole object in answer to a range, and a range that stops where the object does. */
    private static boolean covers(SdkHttpResponse response, @Nullable String range) {
        Optional<String> contentRange = response.firstMatchingHeader("Content-Range");
        if (contentRange.isEmpty()) {
            return response.statusCode() == 200;
        }
        Matcher asked = RANGE.matcher(range == null ? "bytes=0-" + "9".repeat(18) : range);
        Matcher sent = RANGE.matcher(contentRange.get());
        if (!asked.matches() || !sent.matches() || !sent.group(1).equals(asked.group(1))) {
            return false;
        }
        long last = Long.parseLong(sent.group(2));
        return last >= Long.parseLong(asked.group(2))
                || String.valueOf(last + 1).equals(sent.group(3));
    }

    private static boolean has(SdkHttpResponse response, String header) {
        return response.firstMatchingHeader(header)
                .filter(value -> !value.isBlank())
                .isPresent();
    }

    private static Optional<String> unless(boolean present, String proof) {
        return present ? Optional.empty() : Optional.of(proof);
    }
}
