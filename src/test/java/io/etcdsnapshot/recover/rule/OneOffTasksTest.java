package io.etcdsnapshot.recover.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OneOffTasksTest {
    private static JsonNode json(String text) {
        return Json.parse(text.replace('\'', '"').getBytes(UTF_8));
    }

    @ParameterizedTest
    @CsvSource({
        "PerconaXtraDBClusterRestore,true", "Backup,true", "PipelineRun,true", "CassandraTask,true",
                "SparkApplication,true",
        "RestoreSession,true", "ScheduledBackup,false", "CronWorkflow,false", "ScaledJob,false",
                "FlinkSessionJob,false",
        "Task,false", "BackupStorageLocation,false", "Cluster,false"
    })
    void aKindIsATaskByItsName(String name, boolean task) {
        assertThat(OneOffTasks.isTask(Kind.defined(json("{'spec':{'names':{'kind':'" + name + "'}}}"))))
                .isEqualTo(task);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'phase':'PartiallyFailed'}                                  | true
            {'state':'completed'}                                        | true
            {'terminationTime':'2026-01-01T00:00:00Z'}                   | true
            {'conditions':[{'type':'Succeeded','status':'True'}]}        | true
            {'conditions':[{'type':'Failed','status':'False'}]}          | false
            {'terminationTime':null}                                     | false
            {'phase':'Running','operationState':{'phase':'Succeeded'}}   | false
            """)
    void aStatusTellsOfAnEnd(String status, boolean finished) {
        assertThat(OneOffTasks.hasFinished(json("{'status':" + status + "}"))).isEqualTo(finished);
    }
}
