import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.platform.reporting.legacy.xml.LegacyXmlReportGeneratingListener;

/** Has JUnit write the XML report of each launch, into a new folder below the one that a property names. */
public final class Reports extends LegacyXmlReportGeneratingListener {
    public Reports() throws IOException {
        super(Files.createTempDirectory(Path.of(System.getProperty("reports")), ""), new PrintWriter(System.err));
    }
}
