package com.example.clinic.web.staff;

import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.jsoup.Jsoup;
import org.jsoup.safety.Safelist;
import org.springframework.stereotype.Component;

/** Turns what staff write about themselves into HTML that is safe to show. */
@Component
public class Markdown {

    private static final Safelist ALLOWED = Safelist.basic().preserveRelativeLinks(true);
    private static final String SITE = "https://clinic.example.com/";

    private final Parser parser = Parser.builder().build();
    private final HtmlRenderer renderer = HtmlRenderer.builder().build();

    public String toHtml(String markdown) {
        if (markdown == null) {
            return "";
        }
        return Jsoup.clean(renderer.render(parser.parse(markdown)), SITE, ALLOWED);
    }
}
