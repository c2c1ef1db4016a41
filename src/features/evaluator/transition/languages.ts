import { extname } from 'node:path';

export interface Language {
  readonly name: string;
  readonly grammar: string;
  readonly extensions: string;
  /** Nodes that count as white space. */
  readonly comments: readonly string[];
  /** Nodes whose own text is data. What they interpolate is code again. */
  readonly text: readonly string[];
  /** Nodes that the grammar leaves unparsed, so that code and text cannot be told apart in them. */
  readonly opaque?: readonly string[];
  /** For decoys: how a line comment starts, and a top-level statement that holds a string and does nothing. */
  readonly lineComment: string;
  readonly inert: (literal: string) => string;
}

const SCRIPT = {
  comments: ['comment', 'html_comment', 'hash_bang_line'],
  text: ['string_fragment', 'regex_pattern', 'jsx_text', 'html_character_reference'],
  lineComment: '//',
  inert: (literal: string) => `const INERT = ${literal};`,
};

const LANGUAGES: readonly Language[] = [
  { name: 'JavaScript', grammar: 'javascript', extensions: '.js .mjs .cjs .jsx', ...SCRIPT },
  { name: 'TypeScript', grammar: 'typescript', extensions: '.ts .mts .cts', ...SCRIPT },
  { name: 'TSX', grammar: 'tsx', extensions: '.tsx', ...SCRIPT },
  {
    name: 'Python',
    grammar: 'python',
    extensions: '.py .pyi',
    comments: ['comment', 'line_continuation'],
    text: ['string_content', 'format_specifier'],
    lineComment: '#',
    inert: (literal) => `INERT = ${literal}`,
  },
  {
    name: 'Go',
    grammar: 'go',
    extensions: '.go',
    comments: ['comment'],
    text: ['interpreted_string_literal_content', 'raw_string_literal_content', 'rune_literal'],
    lineComment: '//',
    inert: (literal) => `const inert = ${literal}`,
  },
  {
    name: 'Rust',
    grammar: 'rust',
    extensions: '.rs',
    comments: ['line_comment', 'block_comment', 'shebang'],
    text: ['string_content', 'char_literal'],
    lineComment: '//',
    inert: (literal) => `const _: &str = ${literal};`,
  },
  {
    name: 'Java',
    grammar: 'java',
    extensions: '.java',
    comments: ['line_comment', 'block_comment'],
    text: ['string_fragment', 'multiline_string_fragment', 'character_literal'],
    lineComment: '//',
    inert: (literal) => `interface Inert { String TEXT = ${literal}; }`,
  },
  {
    name: 'C or C++',
    grammar: 'cpp',
    extensions: '.c .h .cc .cpp .cxx .hh .hpp .hxx',
    comments: ['comment'],
    text: ['string_content', 'raw_string_content', 'raw_string_delimiter', 'character', 'system_lib_string'],
    opaque: ['preproc_arg'],
    lineComment: '//',
    inert: (literal) => `static const char inert[] = ${literal};`,
  },
  {
    name: 'C#',
    grammar: 'c-sharp',
    extensions: '.cs',
    comments: ['comment', 'shebang_directive', 'preproc_arg'],
    text: [
      'string_literal_content',
      'string_content',
      'verbatim_string_literal',
      'raw_string_content',
      'character_literal_content',
      'interpolation_format_clause',
    ],
    lineComment: '//',
    inert: (literal) => `static class Inert { const string Text = ${literal}; }`,
  },
  {
    name: 'Ruby',
    grammar: 'ruby',
    extensions: '.rb .rake',
    comments: ['comment', 'uninterpreted'],
    text: ['string_content', 'heredoc_beginning', 'heredoc_content', 'heredoc_end', 'character'],
    lineComment: '#',
    inert: (literal) => `INERT = ${literal}`,
  },
  {
    name: 'PHP',
    grammar: 'php',
    extensions: '.php',
    comments: ['comment'],
    text: ['string_content', 'nowdoc_string', 'heredoc_start', 'heredoc_end', 'text'],
    lineComment: '//',
    inert: (literal) => `const INERT = ${literal};`,
  },
];

export function languageOf(path: string): Language | undefined {
  const extension = extname(path).toLowerCase();
  return LANGUAGES.find(({ extensions }) => extensions.split(' ').includes(extension));
}
