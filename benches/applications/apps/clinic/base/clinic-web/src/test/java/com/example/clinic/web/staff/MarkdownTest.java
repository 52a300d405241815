package com.example.clinic.web.staff;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MarkdownTest {

    private final Markdown markdown = new Markdown();

    @Test
    void rendersEmphasis() {
        assertEquals("<p>Speaks <em>Spanish</em></p>", markdown.toHtml("Speaks *Spanish*"));
    }

    @Test
    void rendersLinks() {
        assertEquals(
                "<p><a href=\"/register\" rel=\"nofollow\">Register</a></p>",
                markdown.toHtml("[Register](/register)"));
    }

    @Test
    void dropsScripts() {
        assertEquals("<p>Hello</p>", markdown.toHtml("Hello<script>alert(1)</script>"));
    }

    @Test
    void aMissingBiographyIsEmpty() {
        assertEquals("", markdown.toHtml(null));
    }
}
