package autofl.worker;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Compiles and tests on request, which spares starting a JVM for each trial.
 *
 * <p>A request is its number of words and then the words, each ended by a NUL. The first word is {@code compile},
 * {@code properties} or {@code test}. The answer is one line on stdout that starts with {@code autofl-answer}.
 */
public final class Worker {
    private Worker() {}

    public static void main(String[] unused) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream answers = new PrintStream(System.out, true, "UTF-8");
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(System.err);
        for (String count = readWord(requests); count != null; count = readWord(requests)) {
            List<String> words = new ArrayList<>();
            for (int left = Integer.parseInt(count); left > 0; left--) {
                words.add(readWord(requests));
            }
            String answer;
            try {
                answer = answer(words.get(0), words.subList(1, words.size()));
            } catch (Exception | LinkageError problem) {
                problem.printStackTrace();
                answer = "failed";
            }
            answers.println("\nautofl-answer " + answer);
        }
        Runtime.getRuntime().halt(0);
    }

    private static String answer(String command, List<String> words) throws Exception {
        if (command.equals("compile")) {
            return Compiler.compile(words.get(0), words.get(1), words.get(2), words.subList(3, words.size()));
        }
        if (command.equals("test")) {
            Trial.run(words.get(0), words.get(1), words.get(2), words.subList(3, words.size()));
            return "done";
        }
        for (int at = 0; at + 1 < words.size(); at += 2) {
            System.getProperties().putIfAbsent(words.get(at), words.get(at + 1));
        }
        return "done";
    }

    /** Null at the end of the input. */
    private static String readWord(BufferedReader requests) throws IOException {
        StringBuilder word = new StringBuilder();
        for (int letter = requests.read(); letter != 0; letter = requests.read()) {
            if (letter < 0) {
                return null;
            }
            word.append((char) letter);
        }
        return word.toString();
    }
}
