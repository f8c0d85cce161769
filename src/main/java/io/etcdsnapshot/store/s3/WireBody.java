package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.store.blob.Payload;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.sync.RequestBody;

/** A request's body. Over plain HTTP the SDK first reads it to sign it, and only the reading that goes out is to be metered. */
final class WireBody {
    private static final ExecutionAttribute<WireBody> OF_THE_REQUEST = new ExecutionAttribute<>("WireBody");

    static final ExecutionInterceptor WATCHER = new ExecutionInterceptor() {
        @Override
        public void beforeTransmission(Context.BeforeTransmission context, ExecutionAttributes attributes) {
            attributes.getOptionalAttribute(OF_THE_REQUEST).ifPresent(body -> body.signed = true);
        }
    };

    private final Payload payload;
    private boolean signed;

    WireBody(Payload payload) {
        this.payload = payload;
    }

    void watch(AwsRequestOverrideConfiguration.Builder request) {
        request.putExecutionAttribute(OF_THE_REQUEST, this);
    }

    RequestBody of(String contentType) {
        return RequestBody.fromContentProvider(
                () -> signed ? payload.send() : payload.content().get(), payload.size(), contentType);
    }
}
