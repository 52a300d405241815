//! What tantivy holds: for each distinct content, one document for the file and one for each member.
//!
//! They stand together and in order. Each stores one piece of the file's text, until the text runs out, so that a
//! comment can be read without the rest. A long file with few members is padded with documents that have no words.

use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashSet};
use tantivy::TantivyDocument;
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions};

use crate::languages::facts::{MemberDecl, Reading, slice};
use crate::words::each_stem;

/// Only so much of a Javadoc comment is searched.
const LONGEST_JAVADOC: usize = 1024;
/// Longer string literals are data, and their words are not indexed.
const LONGEST_LITERAL: usize = 200;

/// As large as a block of tantivy's store, so that each piece is compressed alone.
pub const PIECE_BYTES: usize = 16 << 10;

pub const CONTENT: &str = "content";
/// 0 for a file's document, and one more than the member's index for a member's.
pub const ORDINAL: &str = "ordinal";

#[derive(Clone, Copy)]
pub enum TextField {
    /// A member's whole name, in lower case. On a file, its types' names.
    Identifier,
    /// The stems of a member's name.
    Name,
    /// The stems of a member's class, parameter types and result type.
    Signature,
    Javadoc,
    /// The stems of a file's identifiers and strings.
    Code,
    /// A file's identifiers as written.
    Mentions,
}

impl TextField {
    pub const ALL: [Self; 6] =
        [Self::Identifier, Self::Name, Self::Signature, Self::Javadoc, Self::Code, Self::Mentions];
    pub const OF_MEMBERS: &[Self] = Self::ALL.split_at(4).0;
    const NAMES: [&str; 6] = ["identifier", "name", "signature", "javadoc", "code", "mentions"];

    pub fn field(self) -> Field {
        FIELDS.words[self as usize]
    }

    /// A fixed figure in place of BM25's average length, which would make scores depend on the index's history.
    pub fn usual_length(self) -> f32 {
        match self {
            Self::Identifier => 1.0,
            Self::Name => 2.5,
            Self::Signature => 5.0,
            Self::Javadoc => 30.0,
            Self::Code | Self::Mentions => 120.0,
        }
    }
}

pub struct Fields {
    pub schema: Schema,
    pub content: Field,
    pub source: Field,
    /// Where the piece starts in the file. A character is never cut in two.
    pub source_start: Field,
    ordinal: Field,
    words: [Field; 6],
}

pub static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let mut builder = Schema::builder();
    // Words arrive split and stemmed, each once, so tantivy only cuts at spaces and keeps no frequencies.
    let indexing = TextFieldIndexing::default().set_tokenizer("whitespace").set_index_option(IndexRecordOption::Basic);
    let options = TextOptions::default().set_indexing_options(indexing);
    Fields {
        content: builder.add_u64_field(CONTENT, INDEXED | FAST),
        ordinal: builder.add_u64_field(ORDINAL, FAST),
        source: builder.add_text_field("source", STORED),
        source_start: builder.add_u64_field("source_start", STORED),
        words: TextField::NAMES.map(|name| builder.add_text_field(name, options.clone())),
        schema: builder.build(),
    }
});

pub fn documents(content: u64, text: &str, reading: &Reading) -> Vec<TantivyDocument> {
    let seen = FxHashSet::with_capacity_and_hasher(256, FxBuildHasher);
    let mut builder = Builder { content, reading, text, words: String::with_capacity(2048), seen };
    let mut documents = vec![builder.file()];
    documents.extend(reading.symbols.members.iter().zip(1..).map(|(member, ordinal)| builder.member(member, ordinal)));

    for (ordinal, start) in (0..text.len()).step_by(PIECE_BYTES).enumerate() {
        if ordinal == documents.len() {
            documents.push(builder.document(ordinal as u64, 0));
        }
        let piece = text.ceil_char_boundary(start)..text.ceil_char_boundary(start + PIECE_BYTES);
        documents[ordinal].add_u64(FIELDS.source_start, piece.start as u64);
        documents[ordinal].add_text(FIELDS.source, &text[piece]);
    }
    documents
}

struct Builder<'a> {
    content: u64,
    reading: &'a Reading<'a>,
    text: &'a str,
    words: String,
    seen: FxHashSet<u64>,
}

impl Builder<'_> {
    fn file(&mut self) -> TantivyDocument {
        let Reading { symbols, identifiers, literals } = self.reading;
        let mut document = self.document(0, self.text.len() / 4);
        document.add_text(TextField::Mentions.field(), identifiers.join(" "));
        let literals = literals.iter().filter(|text| text.len() <= LONGEST_LITERAL && !text.contains("\\u"));
        self.add_stems(&mut document, TextField::Code, identifiers.iter().chain(literals).copied());

        for class in &symbols.types {
            document.add_text(TextField::Identifier.field(), symbols.name(class.name).to_lowercase());
        }
        document
    }

    fn member(&mut self, member: &MemberDecl, ordinal: u64) -> TantivyDocument {
        let symbols = &self.reading.symbols;
        let name = symbols.name(member.name);
        let owner = member.owner.map(|owner| symbols.types[owner as usize].name).unwrap_or_default();
        let mut document = self.document(ordinal, 256);
        // The field is cut at spaces, and a name in backticks is still one name.
        document.add_text(TextField::Identifier.field(), name.to_lowercase().replace(' ', "_"));
        let alias = symbols.name(member.alias);
        if !alias.is_empty() {
            document.add_text(TextField::Identifier.field(), alias.to_lowercase());
        }
        self.add_stems(&mut document, TextField::Name, [name]);
        let signature = [owner, member.params, member.value_type].map(|name| symbols.name(name));
        self.add_stems(&mut document, TextField::Signature, signature);

        let doc = slice(self.text, &member.extent.doc);
        self.add_stems(&mut document, TextField::Javadoc, [&doc[..doc.floor_char_boundary(LONGEST_JAVADOC)]]);
        document
    }

    fn document(&self, ordinal: u64, capacity: usize) -> TantivyDocument {
        let mut document = TantivyDocument::with_capacity(capacity);
        document.add_u64(FIELDS.content, self.content);
        document.add_u64(FIELDS.ordinal, ordinal);
        document
    }

    fn add_stems<'t>(
        &mut self,
        document: &mut TantivyDocument,
        field: TextField,
        texts: impl IntoIterator<Item = &'t str>,
    ) {
        self.words.clear();
        self.seen.clear();
        for text in texts {
            each_stem(text, |stem, hash| {
                if self.seen.insert(hash) {
                    self.words.extend([stem, " "]);
                }
            });
        }
        document.add_text(field.field(), &self.words);
    }
}
