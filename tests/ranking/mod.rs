//! The ranking, asked for over gRPC.

mod cascades;
mod evidence;
mod floor;
mod groups;
mod honesty;
mod runs;
mod weights;

use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{self as api, input};
use tonic::transport::Channel;

use crate::support::Sandbox;

struct Job {
    sandbox: Sandbox,
    daemon: AutoflServiceClient<Channel>,
    session_id: String,
}

fn text(content: &str) -> api::Input {
    api::Input { name: "input".into(), source: Some(input::Source::Content(content.into())) }
}

impl Job {
    async fn open(sandbox: Sandbox, failures: &str, coverage: Option<&str>) -> Self {
        let coverage = coverage.into_iter().map(text).collect();
        Self::open_with(
            sandbox,
            api::OpenSessionRequest { failures: vec![text(failures)], coverage, ..Default::default() },
        )
        .await
    }

    async fn open_with(mut sandbox: Sandbox, request: api::OpenSessionRequest) -> Self {
        let mut daemon = sandbox.serve(&[]).await;
        let opened = daemon.open_session(api::OpenSessionRequest { repo: sandbox.repo_name(), ..request }).await;
        Self { session_id: opened.unwrap().into_inner().session_id, daemon, sandbox }
    }

    async fn rank(&mut self, ranker: api::Ranker, runs: Vec<api::Run>) -> api::RankResponse {
        let session_id = self.session_id.clone();
        let request =
            api::RankRequest { session_id, ranker: ranker.into(), runs, with_source: 3, ..Default::default() };
        self.daemon.rank(request).await.unwrap().into_inner()
    }

    async fn by_evidence(&mut self) -> api::RankResponse {
        self.rank(api::Ranker::Fused, Vec::new()).await
    }
}

/// Each suspect as `Class.method`.
fn names(ranking: &[api::Suspect]) -> Vec<String> {
    let short = |signature: &str| {
        let parts: Vec<_> = signature.split('(').next().unwrap().rsplit('.').take(2).collect();
        format!("{}.{}", parts[1], parts[0])
    };
    ranking.iter().map(|suspect| short(&suspect.method.as_ref().unwrap().signature)).collect()
}

const TEXTS: &str = "\
package app;
public class Texts {
    public static String shout(String text) {
        return trim(text).toUpperCase();
    }
    static String trim(String text) {
        int end = text.length();
        while (end > 1 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }
    public static String reverse(String text) {
        return new StringBuilder(text).reverse().toString();
    }
}
";

const SUMS: &str = "\
package app;
public class Sums {
    public static int total(int[] values) {
        int sum = 0;
        for (int i = 0; i <= values.length; i++) {
            sum += values[i];
        }
        return sum;
    }
    public static int mean(int[] values) {
        return total(values) / values.length;
    }
    public static int largest(int a, int b) {
        return a > b ? a : b;
    }
}
";

const APP_TEST: &str = r#"package app;
class AppTest {
    @Test void blank() {
        assertEquals("cba", Texts.reverse("abc"));
        assertEquals("", Texts.shout(" "));
        assertEquals(2, Sums.largest(1, 2));
    }
    @Test void padded() {
        assertEquals("", Texts.shout("   "));
    }
    @Test void adds() {
        assertEquals(3, Sums.total(new int[] {1, 2}));
    }
    @Test void averages() {
        assertEquals(2, Sums.mean(new int[] {1, 3}));
    }
}
"#;

/// Two faults: `Texts.trim` leaves one space, and `Sums.total` reads past the end.
fn app() -> Sandbox {
    Sandbox::with_files(&[
        ("src/main/java/app/Texts.java", TEXTS),
        ("src/main/java/app/Sums.java", SUMS),
        ("src/test/java/app/AppTest.java", APP_TEST),
    ])
}

const BLANK: &str = "--- app.AppTest::blank
java.lang.AssertionError: expected:<[]> but was:<[ ]>
\tat app.AppTest.blank(AppTest.java:5)
";

const PADDED: &str = "--- app.AppTest::padded
java.lang.AssertionError: expected:<[]> but was:<[ ]>
\tat app.AppTest.padded(AppTest.java:9)
";

const ADDS: &str = "--- app.AppTest::adds
java.lang.ArrayIndexOutOfBoundsException: Index 2 out of bounds for length 2
\tat app.Sums.total(Sums.java:6)
\tat app.AppTest.adds(AppTest.java:12)
";

const AVERAGES: &str = "--- app.AppTest::averages
java.lang.ArrayIndexOutOfBoundsException: Index 2 out of bounds for length 2
\tat app.Sums.total(Sums.java:6)
\tat app.Sums.mean(Sums.java:11)
\tat app.AppTest.averages(AppTest.java:15)
";
