package io.etcdsnapshot.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.Result;
import java.util.List;
import org.junit.jupiter.api.Test;

class ObjectChangesTest {
    private static final String MAP = "/registry/configmaps/shop/a";
    private static final String SHOP = "/registry/namespaces/shop";
    private static final String DYING = ",'deletionTimestamp':'2026-03-01T14:00:00Z'";

    private final Script script = new Script().ofCluster("the-id").begin(0, "");

    private static String object(String name, String metadata, String rest) {
        return "{'apiVersion':'v1','metadata':{'name':'%s'%s}%s}"
                .formatted(name, metadata, rest)
                .replace('\'', '"');
    }

    private List<String> changes(Object... arguments) {
        return script.run("history", List.of(arguments), "-n=shop", "-o=json")
                .succeededCleanly()
                .json()
                .path("changes")
                .valueStream()
                .map(change ->
                        change.path("revision") + " " + change.path("state").asText() + " " + change.path("fields"))
                .toList();
    }

    /** There is no API server, so it gets no further than choosing the moment. */
    private Result beforeDeletion(Object... arguments) {
        return script.run("recover", "latest", "--before-deletion", "-n=shop", List.of(arguments));
    }

    @Test
    void historyListsEachChangeOnceThoughTwoStoresHaveItAndNoSnapshotDoes() {
        script.put(1, MAP, object("a", "", ",'data':1"))
                .rotate(2)
                .put(2, MAP, object("a", "", ",'data':2"))
                .seal()
                .put(3, MAP, object("a", "", ",'data':2,'status':1"))
                .delete(3, MAP)
                .mark(4)
                .seal();

        assertThat(changes("cm", "a"))
                .containsExactly("6 deleted null", "5 changed []", "4 changed [\"data\"]", "3 created null");
        assertThat(changes("cm", "a", "--at", Script.at(2))).hasSize(2);
        assertThat(script.run("history", "cm", "a", "-n=shop")
                        .said("recover latest cm a -n shop --before-deletion")
                        .out())
                .contains(Script.at(3) + "   deleted");
        script.run("history", "cm", "b", "-n=shop").exited(1);
    }

    @Test
    void aChangeIsNotComparedWithAVersionFromBeforeAGap() {
        script.put(1, MAP, object("a", "", ",'data':1"))
                .unseen(MAP, object("a", "", ",'data':2"))
                .begin(100, "compacted")
                .put(101, MAP, object("a", "", ",'data':1"))
                .seal();

        assertThat(changes("cm", "a")).containsExactly("5 changed null", "3 created null");
    }

    @Test
    void aKindWhoseDefinitionHasGoneIsStillKnown() {
        String definition = "/registry/apiextensions.k8s.io/customresourcedefinitions/tills.example.com";
        String spec = ",'spec':{'group':'example.com','scope':'Namespaced','names':{'kind':'Till','plural':'tills'}}";
        script.put(1, definition, object("tills.example.com", "", spec))
                .put(1, "/registry/example.com/tills/shop/a", object("a", "", ""))
                .put(2, definition, object("tills.example.com", DYING, spec))
                .delete(2, "/registry/example.com/tills/shop/a")
                .delete(2, definition)
                .rotate(3);

        assertThat(changes("tills", "a")).containsExactly("6 deleted null", "4 created null");
        beforeDeletion("tills", "a").said("The deletion of " + definition, "Using revision 4 ");
    }

    @Test
    void aDeletionBeginsWhereTheObjectOrItsNamespaceWasFirstMarked() {
        script.put(1, SHOP, object("shop", "", ""))
                .put(1, MAP, object("a", "", ""))
                .put(2, MAP, object("a", DYING, ""))
                .seal()
                .put(2, MAP, object("a", DYING, ",'data':1"))
                .delete(2, MAP)
                .mark(3)
                .put(4, MAP, object("a", "", ""))
                .put(5, SHOP, object("shop", DYING, ""))
                .put(5, SHOP, object("shop", DYING, ",'status':1"))
                .delete(6, MAP)
                .mark(7)
                .seal();

        beforeDeletion("cm", "a", "--at", Script.at(3))
                .said("began at " + Script.at(2) + ", with revision 5", "Using revision 4 ");
        beforeDeletion("cm", "a").said("The deletion of " + SHOP, "Using revision 8 ");
        beforeDeletion().said("Using revision 8 ");
    }

    @Test
    void anOldDeletionIsNotTakenForOneThatTheJournalHasMissed() {
        script.put(1, MAP, object("a", "", "")).delete(2, MAP).mark(3).seal();
        beforeDeletion("cm", "a").said("there may have been a later deletion", "Using revision 3 ");

        script.put(4, MAP, object("a", "", ",'data':'new'")).mark(5).seal();
        beforeDeletion("cm", "a").failed(1, "was made again", "add --at " + Script.at(2));
        beforeDeletion("cm", "a", "--at", Script.at(5))
                .said("Using revision 3 ")
                .neverSaid("later deletion");
    }

    @Test
    void itIsRefusedWhereNoOneDeletionIsMeant() {
        beforeDeletion("cm").failed(2, "has to know what was deleted");
        beforeDeletion("cm", "a", "--at-revision=2").failed(2, "finds the revision itself");
        beforeDeletion("cm", "a").failed(1, "the journal has no deletion of configmap a in the namespace shop");
        new Script().run("recover", "latest", "--before-deletion", "-n=shop").failed(1, "there is no journal");
    }
}
