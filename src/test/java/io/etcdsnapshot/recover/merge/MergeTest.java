package io.etcdsnapshot.recover.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeTest {
    private static final Shape POD = Shape.of(json("""
            {'components': {'schemas': {
              'Pod': {'x-kubernetes-group-version-kind': [{'group': '', 'version': 'v1', 'kind': 'Pod'}], 'properties': {
                'labels': {'additionalProperties': {'type': 'string'}},
                'ref': {'x-kubernetes-map-type': 'atomic'},
                'probe': {'allOf': [{'$ref': '#/components/schemas/Probe'}]},
                'ports': {'items': {}, 'x-kubernetes-list-map-keys': ['port', 'protocol'], 'x-kubernetes-patch-merge-key': 'port'},
                'env': {'items': {'$ref': '#/components/schemas/Variable'}, 'x-kubernetes-patch-merge-key': 'name'}}},
              'Probe': {'properties': {'path': {}, 'period': {}}},
              'Variable': {'properties': {'name': {}, 'value': {}}}}}}"""), "v1", "Pod").orElseThrow();

    static JsonNode json(String text) {
        JsonNode tree = Json.parseWhole(text.replace('\'', '"').getBytes(UTF_8));
        assertThat(tree.isMissingNode()).as(text).isFalse();
        return tree;
    }

    private static Merge merge(String before, String after, String live) {
        return Merge.of(POD, pod(before), pod(after), pod(live), _ -> true);
    }

    /** In a list of variables, {@code a1} is short for a variable a of the value 1. */
    private static JsonNode pod(String members) {
        return json("{" + members.replaceAll("\\b([a-z])(\\d)\\b", "{'name':'$1','value':$2}") + "}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', emptyValue = "", textBlock = """
            'n':3,'i':1            | 'n':0,'i':1             | 'n':0,'i':2                    | 'n':3,'i':2                  | ""
            'n':3                  | 'n':0                   | 'n':3                          | 'n':3                        | ""
            'n':3                  | 'n':0                   | 'n':1                          | 'n':3                        | n
            'n':3                  | 'n':0                   | ""                             | 'n':3                        | n
            'n':null               | ""                      | ""                             | 'n':null                     | ""
            ""                     | 'labels':{'a':1}        | 'labels':{'a':1}               | ""                           | ""
            ""                     | 'labels':{'a':1}        | 'labels':{'a':1,'b':2}         | 'labels':{'b':2}             | ""
            'labels':{'a':1,'b':2} | 'labels':{'b':2}        | ""                             | 'labels':{'a':1}             | ""
            'labels':{'a':1}       | ""                      | 'labels':{'b':2}               | 'labels':{'a':1,'b':2}       | ""
            'on':{}                | ""                      | ""                             | 'on':{}                      | ""
            ""                     | 'on':{}                 | 'on':{}                        | ""                           | ""
            ""                     | 'probe':{'path':1}      | 'probe':{'path':1}             | ""                           | ""
            ""                     | 'probe':{'path':1}      | 'probe':{'path':1,'period':2}  | ""                           | probe
            'probe':{'path':1}     | 'probe':{'path':2}      | 'probe':{'path':2,'period':2}  | 'probe':{'path':1,'period':2} | ""
            'probe':{'get':{}}     | 'probe':{'tcp':{}}      | 'probe':{'run':{}}             | 'probe':{'get':{}}           | probe
            'ref':{'a':1,'b':1}    | 'ref':{'a':2,'b':1}     | 'ref':{'a':2,'b':2}            | 'ref':{'a':1,'b':1}          | ref
            'env':[a1]             | 'env':[b1]              | 'env':[c1]                     | 'env':[a1]                   | env
            'env':[a1]             | 'env':[b2]              | 'env':[c3]                     | 'env':[a1,c3]                | ""
            'probe':{'path':1}     | 'probe':{'path':2}      | ""                             | 'probe':{'path':1}           | probe
            'probe':{'path':1}     | ""                      | 'probe':{'period':2}           | 'probe':{'path':1}           | probe
            'args':[1,2]           | 'args':[1,3]            | 'args':[1,3]                   | 'args':[1,2]                 | ""
            'args':[1,2]           | 'args':[1,3]            | 'args':[0,3]                   | 'args':[1,2]                 | args
            'env':[a1,b1]          | 'env':[a2,b1]           | 'env':[c1,a2,b2]               | 'env':[c1,a1,b2]             | ""
            'env':[a1,b1,c1,d1]    | 'env':[b1]              | 'env':[b1,e1]                  | 'env':[a1,b1,c1,d1,e1]       | ""
            ""                     | 'env':[a1]              | 'env':[a1]                     | ""                           | ""
            ""                     | 'env':[a1]              | 'env':[a2,b1]                  | 'env':[b1]                   | env[name=a]
            'env':[a1]             | 'env':[a2]              | 'env':[a3]                     | 'env':[a1]                   | env[name=a].value
            'env':[a1,b1]          | 'env':[a2,b1]           | 'env':[b1]                     | 'env':[a1,b1]                | env[name=a]
            'env':[a1,b1]          | 'env':[a1,b1,c1]        | 'env':[b1,c1]                  | 'env':[b1]                   | ""
            'env':[a1,b1]          | 'env':[b1,a1]           | 'env':[b1,c1,a2]               | 'env':[a2,c1,b1]             | ""
            'env':[a1,b1]          | 'env':[a2,b1]           | 'env':[b1,a2]                  | 'env':[b1,a1]                | ""
            'env':[a1,b1,c1]       | 'env':[b1,a1,c1]        | 'env':[c1,b1,a1]               | 'env':[a1,b1,c1]             | env
            'env':[a1,a2]          | 'env':[a1,a3]           | 'env':[a1,a3,b1]               | 'env':[a1,a2]                | env
            'n':{'a':1}            | 'n':[1]                 | 'n':[1]                        | 'n':{'a':1}                  | ""
            """)
    void takesBackWhatOnlyTheWindowTouched(String before, String after, String live, String result, String conflicts) {
        Merge merge = merge(before, after, live);

        assertThat((JsonNode) merge.result()).isEqualTo(pod(result));
        assertThat(merge.conflicts().stream()
                        .map(each -> each.field().toString())
                        .collect(joining(" ")))
                .isEqualTo(conflicts);
        assertThat(merge.changesNothing()).isEqualTo(pod(result).equals(pod(live)));
        assertThat(merge(before, after, result).changesNothing())
                .as("a second run changes nothing")
                .isTrue();
    }

    @Test
    void tellsPortsApartByAllTheirKeys() {
        String tcp = "{'port':53,'protocol':'TCP'}";
        String udp = "{'port':53,'protocol':'UDP'}";

        assertThat(merge("'ports':[" + tcp + "," + udp + "]", "'ports':[" + tcp + "]", "'ports':[" + tcp + "]")
                        .reverted())
                .map(Field::toString)
                .containsExactly("ports[port=53,protocol=UDP]");
    }

    @Test
    void leavesTheFieldsThatDoNotCount() {
        Merge merge =
                Merge.of(POD, pod("'a':1,'b':1"), pod("'a':2,'b':2"), pod("'a':3,'b':2"), not(Field.of("a")::equals));

        assertThat((JsonNode) merge.result()).isEqualTo(pod("'a':3,'b':1"));
        assertThat(merge.conflicts()).isEmpty();
        assertThat((JsonNode) Merge.of(POD, pod("'labels':{'a':1}"), pod(""), pod(""), _ -> false)
                        .result())
                .isEqualTo(pod(""));
    }
}
