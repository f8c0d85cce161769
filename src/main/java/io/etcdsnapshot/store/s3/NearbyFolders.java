package io.etcdsnapshot.store.s3;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.store.FolderSearch;
import java.util.List;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;

/** Finds snapshots around a folder that has none. It alone looks beyond the folder, and may well be refused there. */
record NearbyFolders(Connection connection, Reporter reporter) {
    List<String> locations() {
        Bucket bucket = connection.settings().bucket();
        String folder = bucket.keyPrefix();
        String parent = folder.replaceFirst("[^/]*/$", "");
        return FolderSearch.from(
                        List.of(folder, parent), prefix -> reporter.attempt("a look at " + prefix, () -> look(prefix)))
                .stream()
                .map(prefix -> "s3://" + bucket.name() + "/" + prefix)
                .toList();
    }

    private FolderSearch.Level<String> look(String prefix) {
        ListObjectsV2Response page = connection.step(
                Action.LIST,
                s3 -> s3.listObjectsV2(
                        request -> request.bucket(connection.settings().bucket().name())
                                .prefix(prefix)
                                .delimiter("/")
                                .encodingType(EncodingType.URL)));
        return new FolderSearch.Level<>(
                page.contents().stream().map(Folder::nameOf).toList(),
                page.commonPrefixes().stream()
                        .map(CommonPrefix::prefix)
                        .filter(inner -> !inner.endsWith(SidecarObjects.FOLDER))
                        .toList());
    }
}
