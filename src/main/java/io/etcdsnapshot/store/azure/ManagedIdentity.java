package io.etcdsnapshot.store.azure;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.blob.Transient;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import reactor.core.publisher.Mono;

/** Gets tokens for one managed identity from the machine's metadata service, which nothing else here ever asks. */
record ManagedIdentity(AzureSettings.Identity identity, Host host, Reporter reporter) implements TokenCredential {
    private static final Duration LIMIT = Duration.ofSeconds(10);

    @Override
    public Mono<AccessToken> getToken(TokenRequestContext request) {
        return Mono.fromCallable(() -> getTokenSync(request));
    }

    @Override
    public AccessToken getTokenSync(TokenRequestContext request) {
        // Azure's own libraries take the service's address from this variable.
        String service = host.variable("AZURE_POD_IDENTITY_AUTHORITY_HOST")
                .orElse("http://169.254.169.254")
                .replaceFirst("/$", "");
        String query = "api-version=2018-02-01&resource=https%3A%2F%2Fstorage.azure.com%2F"
                + identity.clientId().map(id -> "&client_id=" + id).orElse("");
        try (HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()) {
            HttpResponse<byte[]> response = client.send(
                    HttpRequest.newBuilder(URI.create(service + "/metadata/identity/oauth2/token?" + query))
                            .header("Metadata", "true")
                            .timeout(LIMIT)
                            .build(),
                    HttpResponse.BodyHandlers.ofByteArray());
            JsonNode answer = Json.parse(response.body());
            String token = answer.path("access_token").asText();
            if (response.statusCode() != 200 || token.isEmpty()) {
                Failure failure = Failure.of(
                        "the metadata service gave no token for the managed identity (HTTP " + response.statusCode()
                                + ": " + answer.path("error_description").asText("no reason given") + ")",
                        "check that azure-managed-identity names one that this machine has");
                throw Transient.BUSY_STATUSES.contains(response.statusCode())
                        ? Transient.Kind.BUSY.of(failure)
                        : failure;
            }
            reporter.conceal(new Secret(token));
            return new AccessToken(
                    token,
                    Instant.ofEpochSecond(answer.path("expires_on").asLong()).atOffset(ZoneOffset.UTC));
        } catch (IOException | IllegalArgumentException e) {
            throw Transient.unanswered(Failure.of(
                    "the metadata service at " + service + " cannot be reached (" + Causes.rootMessage(e) + ")",
                    "a managed identity works only on a machine in Azure, so elsewhere give azure-key or azure-sas",
                    e));
        } catch (InterruptedException e) {
            throw Interrupted.now();
        }
    }
}
