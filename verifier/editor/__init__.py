"""The language server, `verifier lsp`. It needs the `editor` extra, and nothing else imports it."""
