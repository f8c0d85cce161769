package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.http.Url;
import io.etcdsnapshot.store.azure.AzureSettings;
import io.etcdsnapshot.store.blob.LinkLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The keys of a named store in Azure Blob. */
public final class AzureKeys {
    private static final String UUID = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";

    @Option(names = "--azure-account")
    private String account = "";

    @Option(names = "--azure-container")
    private String container = "";

    @Option(names = "--azure-folder")
    private String folder = "";

    @Option(names = "--azure-endpoint")
    @Source(masked = Source.Masked.LOGIN_OR_QUERY_IN_URL)
    private String endpoint = "";

    @Option(names = "--azure-key")
    private Secret key = new Secret("");

    @Option(names = "--azure-sas")
    private Secret sas = new Secret("");

    @Option(names = "--azure-managed-identity")
    private String identity = "";

    /** @param origins the line of each key, or else of the store */
    AzureSettings settings(LinkLimits limits, UnaryOperator<String> origins, Reporter reporter) {
        BiConsumer<Boolean, String> require = (holds, rule) -> {
            if (!holds) {
                throw Failure.of(origins.apply(rule.substring(0, rule.indexOf(' '))) + ": " + rule);
            }
        };
        require.accept(
                account.matches("[a-z0-9]{3,24}"),
                "azure-account takes the storage account's name, of 3 to 24 small letters and digits");
        require.accept(
                container.matches("[a-z0-9][a-z0-9-]{1,61}[a-z0-9]"),
                "azure-container takes the bare name, of 3 to 63 small letters, digits and dashes");
        List<String> segments = Stream.of(folder.split("/"))
                .filter(segment -> !segment.isEmpty() && !segment.equals("."))
                .toList();
        require.accept(
                !segments.contains("..") && !folder.contains("\\"),
                "azure-folder takes a path within the container, with forward slashes");
        Optional<Url> url = Url.parse(
                        endpoint.isEmpty()
                                ? "https://" + account + ".blob.core.windows.net"
                                : endpoint.replaceFirst("/$", ""))
                .filter(given -> !given.hasUnderscore()
                        && given.login().isEmpty()
                        && given.standIn().getQuery() == null
                        && Set.of("", "/" + account).contains(given.standIn().getPath()));
        require.accept(
                url.isPresent(),
                "azure-endpoint takes the account's URL, such as https://ACCOUNT.blob.core.usgovcloudapi.net, with no container or SAS");

        var logins = new ArrayList<AzureSettings.Login>();
        if (!key.reveal().isEmpty()) {
            require.accept(
                    key.reveal().matches("[A-Za-z0-9+/]+={0,2}") && key.reveal().length() % 4 == 0,
                    "azure-key takes the account's key alone, in base64, and not a connection string");
            logins.add(new AzureSettings.AccountKey(key));
        }
        if (!sas.reveal().isEmpty()) {
            String query = sas.reveal().replaceFirst("^\\?", "");
            Matcher signature = Pattern.compile("(?:^|&)sig=([^&]+)").matcher(query);
            require.accept(
                    signature.find() && query.matches("[\\w%&=.:,+/~-]+") && !query.contains("://"),
                    "azure-sas takes the token alone, such as sv=...&sig=..., and not a URL");
            reporter.conceal(new Secret(signature.group(1)));
            logins.add(new AzureSettings.Sas(new Secret(query)));
        }
        if (!identity.isEmpty()) {
            require.accept(
                    identity.matches("system|" + UUID),
                    "azure-managed-identity takes the word system, or the client id of an identity");
            require.accept(url.orElseThrow().usesTls(), "azure-managed-identity needs an azure-endpoint with https");
            logins.add(new AzureSettings.Identity(Optional.of(identity).filter(not("system"::equals))));
        }
        require.accept(
                logins.size() == 1, "azure-key or azure-sas or azure-managed-identity is needed, and only one of them");
        return new AzureSettings(
                account,
                url.orElseThrow(),
                container,
                segments.stream().map(segment -> segment + "/").collect(joining()),
                logins.getFirst(),
                limits);
    }
}
