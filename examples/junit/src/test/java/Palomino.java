import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One server for a test class, reset before each test. Copy it to your project. */
final class Palomino implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<String> command = new ArrayList<>(List.of("palomino", "serve", "--port", "0"));
    private final String password = UUID.randomUUID().toString();
    private Process process;
    private String url;

    /** Takes further options of {@code palomino serve}, such as {@code --seed}. */
    Palomino(String... options) {
        command.addAll(List.of(options));
    }

    String url() {
        return url;
    }

    /** The password of the user {@code admin}. */
    String password() {
        return password;
    }

    /** Makes a call of the control API, and returns its JSON. */
    String control(String method, String call, String json) throws IOException, InterruptedException {
        // A new session each time, since tests may end sessions. The answer is {"sid":"..."}.
        String login = "{\"user\": \"admin\", \"password\": \"" + password + "\"}";
        String sid = send("POST", "login", login).split("\"")[3];
        return send(method, call + (call.contains("?") ? "&" : "?") + "sid=" + sid, json);
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("PALO_ADMIN_PASSWORD", password);
        process = builder.start();
        // The server prints its URL once it is seeded and listening.
        url = process.inputReader().lines().filter(line -> line.startsWith("http://")).findFirst()
                .orElseThrow(() -> new IOException("palomino did not start"));
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException, InterruptedException {
        control("POST", "reset", "");
    }

    @Override
    public void afterAll(ExtensionContext context) throws InterruptedException {
        if (process != null) {
            process.destroy();
            process.waitFor();
        }
    }

    private String send(String method, String call, String json) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/_control/" + call))
                .method(method, HttpRequest.BodyPublishers.ofString(json)).build();
        HttpResponse<String> reply = http.send(request, HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() != 200) {
            throw new IOException(reply.body());
        }
        return reply.body();
    }
}
