use assent_log::masked;

/// In each text, `«` and `»` enclose what must be masked.
const SECRETS: &[&str] = &[
    "GITHUB_TOKEN=«abc123» gh pr list",
    "export AWS_SECRET_ACCESS_KEY='«a b/c»' && aws s3 ls",
    "PGPASSWORD=«hunter2» psql",
    "DB_PASS=«ab'c d'e» make",
    "API_KEY=\"«say \\\"x\\\" é»\" run",
    "PASSWORD='«$ecret»' run",
    "docker run -e \"DB_PASSWORD=«two words;x»\" app",
    "curl -H 'Authorization: Bearer «abc.def»' https://x.test",
    "curl -H \"X-Api-Key: «abc»\" -H 'Cookie: «a=1; b=2»' x.test",
    "curl -u «me:pw» x.test",
    "T=«abc»; AT=1a; curl -H \"Authorization: Bearer $T\" x.test",
    "export P='«a b»' && psql postgres://me:${P}@db.test",
    "curl -sSu «me:pw» 'x.test?a=1&b=2'",
    "curl 'x.test?a=1&b=2' --user «me:pw»",
    "curl -d '{\"password\": \"«p w»\", \"user\": \"me\"}' x.test",
    "curl -d \"{\\\"apiKey\\\":\\\"«k1»\\\"}\" x.test",
    "git clone https://me:«p@ss»@host.test/repo",
    "git clone https://«0123456789abcdef0123»@host.test/repo",
    "psql postgres://me:«a/b»@db.test/app",
    "redis-cli -u redis://:«pw»@db.test:6379",
    "https://x.test/?access_token=«abc»&page=2&sig=«xyz»&key=«k»",
    "curl https://hooks.slack.com/services/«T0/B0/xyz»",
    "tool --password «hunter2» --token=«abc» --api-key \\\n '«k»'",
    "mysql -uroot -p«hunter2» app",
    "sshpass -p «hunter2» ssh host",
    "docker login -u me -p «hunter2»",
    "echo «hunter2» | docker login --password-stdin",
    "echo '«hunter2»' | sudo -S ls",
    "gh auth login --with-token <<< «abc»",
    "gh secret set NAME --body '«abc»'",
    "aws configure set aws_secret_access_key «abc»",
    "npm config set //registry.test/:_authToken «abc»",
    "psql -c \"ALTER USER me PASSWORD '«abc»'\"",
    "python -c 'api_key = \"«abc»\"'",
    "echo 'password: «abc»' > app.yml",
    "echo «ghp_0123456789abcdefghijABCDEFGHIJ012345» «AKIAIOSFODNN7EXAMPLE»",
    "run «sk-ant-api03-Ab1_cd-EFgh2ijk» «eyJhbGciOiJIUzI1NiJ9.e30.abc»",
    "echo '-----BEGIN RSA PRIVATE KEY-----«\nabc\n»-----END RSA PRIVATE KEY-----'",
];

const HEREDOCS: &[&str] = &[
    "cat <<EOF > a\n«one\ntwo»\nEOF\nls",
    "cat <<-'E O'\n«\tone»\n\tE O",
    "cat <<A <<\\B\n«one»\nA\n«two»\nB\n",
    "git commit -m \"$(cat <<'EOF'\n«it's TOKEN=x»\nEOF\n)\"",
    "ssh host 'cat <<EOF\n«one»\nEOF'",
    "cat <<EOF\n«never\nends»",
    "cat <<EOF\r\n«one\r»\nEOF\r\n",
];

const PLAIN: &[&str] = &[
    "git status && mkdir -p src/auth",
    "TOKEN=$(gh auth token) API_KEY=\"$KEY\" SECRET=${X} run",
    "curl -H \"Authorization: Bearer $TOKEN\" http://localhost:3000/@me",
    "git clone ssh://git@host.test/repo",
    "git commit -m 'auth: fix the password form'",
    "run --max-tokens 100 --token-file t --password-stdin",
    "grep -rn 'token=' src | sort -u",
    "git show origin/token-usage:src/hf_transformers_utils.py",
    "python -c 'print(sorted(rows, key=len))'",
    "cargo test auth::token::refresh",
    "echo $((1 << 2))\necho '<<x'\ncat <<< word\nls",
];

fn check(marked: &str, mark: &str) {
    let pieces = marked.split(['«', '»']);
    let expected: String = pieces.enumerate().map(|(index, piece)| if index % 2 == 1 { mark } else { piece }).collect();
    assert_eq!(masked(&marked.replace(['«', '»'], "")), expected);
}

#[test]
fn secrets_are_masked_and_the_rest_is_kept() {
    SECRETS.iter().for_each(|text| check(text, "[masked]"));
}

#[test]
fn heredoc_bodies_are_left_out() {
    HEREDOCS.iter().for_each(|text| check(text, "[heredoc]"));
}

#[test]
fn texts_without_secrets_stay_whole() {
    PLAIN.iter().for_each(|text| check(text, ""));
}

#[test]
fn any_splice_of_texts_can_be_masked() {
    let texts = [SECRETS, HEREDOCS, PLAIN].concat();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50_000 {
        let mut text = String::new();
        for _ in 0..random.usize(1..5) {
            let source = texts[random.usize(..texts.len())];
            text.extend(source.chars().skip(random.usize(..30)).take(random.usize(..40)));
        }
        text.insert_str(0, "TOKEN=canary ");
        assert!(masked(&text).starts_with("TOKEN=[masked] "), "{text:?}");
    }
}
