package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.ServerTarget;
import io.etcdsnapshot.kine.SqliteFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Gives a k3s server a new SQLite file. No program of the server's takes part. */
record SqliteRestore(ServerTarget target, RestorePlanner planner) {
    Ending restore(Preflight preflight, Plan.Assessment checked, Plan.Move move, RestoreProgress.Roster roster) {
        Plan.Assessment assessment = checked.with(planner.refuse(otherServers(checked)))
                .with(
                        target.service().hasUnit()
                                ? List.of()
                                : List.of(
                                        "The service's own flags are unknown. It must start without --cluster-init, or it moves the data to etcd by itself."));
        Path server = target.server().data().server();
        List<PlaceKeys.KeyFile> bootstrap = preflight.bootstrap().stream()
                .flatMap(data -> data.filesIn(server).entrySet().stream())
                .map(file -> PlaceKeys.KeyFile.of(file.getKey(), file.getValue()))
                .toList();
        SqliteFiles old = target.server().data().sqlite();
        RestoreProgress note = planner.note(
                        RestoreProgress.Kind.SQLITE, Optional.of(assessment), roster, target.keys(), List.of())
                .with(new RestoreProgress.OnSqlite(old.exists(), bootstrap));
        return planner.begin(
                new Plan.NewSqlite(
                        assessment,
                        move,
                        AdoptBootstrap.inTheWay(bootstrap, server),
                        preflight
                                .provenToken()
                                .filter(token -> AdoptBootstrap.lacks(server, token))
                                .isPresent(),
                        note),
                note,
                Optional.empty(),
                work -> {
                    WorkDirectory.keep(List.copyOf(target.keys().files().values()), preflight.provenToken(), work);
                    NewData.sqlite(
                            preflight.file().snapshot(), assessment.revision(), WorkDirectory.newSqlite(work), old);
                });
    }

    private Optional<Failure> otherServers(Plan.Assessment assessment) {
        int servers = Math.max(
                assessment.source().members().size(),
                assessment.present().members().size());
        return servers > 1 && !planner.request().members().single()
                ? Optional.of(
                        Failure.of(
                                "the cluster has " + servers
                                        + " servers, and this one would start on SQLite, which no other can join",
                                "set cluster-init: true in its config to stay on etcd, or add --single-member if the others are gone for good"))
                : Optional.empty();
    }
}
