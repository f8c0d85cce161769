package io.etcdsnapshot.recover.merge;

import static io.etcdsnapshot.recover.merge.MergeTest.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;

class FieldSetTest {
    private static final JsonNode OBJECT = json("""
            {'metadata': {'managedFields': [
              {'manager': 'helm', 'fieldsV1': {'f:labels': {}, 'f:selector': {}, 'f:env': {'k:{\\'name\\':\\'a\\'}': {'.': {}, 'f:name': {}}}}},
              {'manager': 'ci', 'fieldsV1': {'f:labels': {'f:a': {}}, 'f:env': {'k:{\\'name\\':\\'a\\'}': {'f:value': {}}}}}]}}""");

    @Test
    void aFieldIsOfThoseWhoComeClosestToIt() {
        Field item = Field.of("env").then(new Field.Item(json("{'name':'a'}")));

        assertThat(FieldSet.ownersOf(Field.of("labels", "a"), OBJECT)).containsExactly("ci");
        assertThat(FieldSet.ownersOf(Field.of("selector", "app"), OBJECT)).containsExactly("helm");
        assertThat(FieldSet.ownersOf(item, OBJECT)).containsExactly("ci", "helm");
        assertThat(FieldSet.ownersOf(item.then(new Field.Member("value")), OBJECT))
                .containsExactly("ci");
        assertThat(FieldSet.ownersOf(Field.of("replicas"), OBJECT)).isEmpty();
    }

    @Test
    void aMapItselfIsAFieldBesideItsMembers() {
        var map = new FieldSet(json("{'f:labels':{}}"));
        var member = new FieldSet(json("{'f:labels':{'f:a':{}}}"));
        var both = new FieldSet(json("{'f:labels':{'.':{},'f:a':{}}}"));

        assertThat(map.union(member)).isEqualTo(both);
        assertThat(both.intersection(member)).isEqualTo(member);
        assertThat(map.intersection(member).isEmpty()).isTrue();
    }
}
