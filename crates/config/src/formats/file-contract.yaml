# What agents may read, write and run. A contract only tightens: `allow` grants nothing.
# The more specific glob wins: fewer `**`, then more segments, then more literal text.
# Try a path with `assent contract check PATH`.
version: 1

defaults:
  read: allow
  write: allow
  execute: allow

rules:
  - glob: '**/.env{,.*,rc,-*,_*}'
    owner: human
    read: deny
    write: deny
    reason: 'Environment files hold secrets. Use .env.example for the names.'

  - glob: '**/.env{,.*}.{example,sample,template,dist}'
    owner: shared
    read: allow
    write: allow

  - glob: '**/*.{pem,key,p12,pfx,jks,keystore,kdbx}'
    owner: human
    read: deny
    write: deny
    reason: 'Keys stay with people.'

  # Python's list of public authorities, without which it has no TLS under `assent run`.
  - glob: '**/certifi/cacert.pem'
    owner: shared
    read: allow
    write: allow

  - glob: '**/id_{rsa,dsa,ecdsa,ed25519}'
    owner: human
    read: deny
    write: deny
    reason: 'Keys stay with people.'

  - glob: '**/{.netrc,.pgpass,.pypirc,.git-credentials,credentials.json,secrets.{json,yaml,yml,toml}}'
    owner: human
    read: deny
    write: deny
    reason: 'This file holds credentials.'

  - glob: '**/{secrets,.secrets,.ssh,.aws,.gnupg}/**'
    owner: human
    read: deny
    write: deny
    reason: 'This folder holds secrets.'

  - glob: '**/{AGENTS,CLAUDE,DEEPCODE,GEMINI}.md'
    owner: shared
    write: ask
    reason: 'Every later agent run follows these instructions, so a person looks first.'

  - glob: '{.github/copilot-instructions.md,.cursorrules,.mcp.json}'
    owner: shared
    write: ask
    reason: 'Every later agent run follows these instructions, so a person looks first.'

  - glob: '{.github/workflows,.github/actions,.circleci}/**'
    owner: shared
    write: ask
    reason: 'CI runs with the project''s credentials, so a person looks first.'

  - glob: '{.gitlab-ci.yml,Jenkinsfile}'
    owner: shared
    write: ask
    reason: 'CI runs with the project''s credentials, so a person looks first.'

  - glob: '.git/{config,hooks/**}'
    owner: human
    write: ask
    reason: 'Git runs what these files name.'
