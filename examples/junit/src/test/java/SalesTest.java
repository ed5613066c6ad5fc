import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Talks plain HTTP; your tests would hand {@code palomino.url()} to palojlib or JPalo. */
class SalesTest {
    @RegisterExtension
    static final Palomino palomino = new Palomino("--demo", "--strict");

    private static final String CELL =
            "name_database=Demo&name_cube=Sales&name_path=Desktop+L,Germany,Jan,2009,Actual,Turnover";

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private String sid = "";

    @BeforeEach
    void logIn() throws Exception {
        sid = call("/server/login?user=admin&extern_password=" + palomino.password()).split(";")[0];
    }

    @Test
    void aResetTakesAWriteBack() throws Exception {
        String seeded = call("/cell/value?" + CELL);
        call("/cell/replace?value=12.5&" + CELL);
        assertEquals("1;1;12.5;", call("/cell/value?" + CELL));
        palomino.control("POST", "reset", "");
        assertEquals(seeded, call("/cell/value?" + CELL));
    }

    @Test
    void theSecondWriteFails() throws Exception {
        palomino.control("POST", "faults", "{\"path\": \"/cell/replace\", \"nth\": 2, \"error\": 5014}");
        assertEquals("1;", call("/cell/replace?value=1&" + CELL));
        assertTrue(call("/cell/replace?value=2&" + CELL).startsWith("5014;"));
    }

    @Test
    void aCallThatWouldKillPaloIsRefused() throws Exception {
        assertTrue(call("/cell/value?properties=1&" + CELL).contains("named-path-with-properties"));
    }

    private String call(String target) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(palomino.url() + target + "&sid=" + sid)).build();
        return http.send(request, HttpResponse.BodyHandlers.ofString()).body().strip();
    }
}
