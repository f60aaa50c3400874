//! What secrets are called, and what they look like.

/// Starts of keys that their issuers made recognisable.
const KEY_PREFIXES: &[&str] = &[
    "AGE-SECRET-KEY-",
    "AIza",
    "AKIA",
    "ASIA",
    "ATATT",
    "GOCSPX-",
    "SG.",
    "dapi",
    "dckr_pat_",
    "doo_v1_",
    "dop_v1_",
    "dp.pt.",
    "dp.st.",
    "eyJ",
    "figd_",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "gldt-",
    "glpat-",
    "glptt-",
    "glrt-",
    "glsa_",
    "gsk_",
    "hf_",
    "hvb.",
    "hvs.",
    "lin_api_",
    "npm_",
    "ntn_",
    "nvapi-",
    "pplx-",
    "pul-",
    "pypi-",
    "r8_",
    "rk_live_",
    "rk_test_",
    "rubygems_",
    "sb_secret_",
    "sbp_",
    "shpat_",
    "shpss_",
    "sk-",
    "sk_",
    "sntrys_",
    "sq0atp-",
    "sq0csp-",
    "tskey-",
    "whsec_",
    "xai-",
    "xapp-",
    "xoxa-",
    "xoxb-",
    "xoxe",
    "xoxp-",
    "xoxr-",
    "xoxs-",
    "ya29.",
];
pub const MIN_KEY: usize = 16;

/// URLs whose path is the secret.
pub const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.slack.com/triggers/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "api.telegram.org/bot",
];

/// The options that take a secret once `word` has been seen in a command. Elsewhere they mean other things.
pub fn secret_options(word: &str) -> Option<&'static [&'static str]> {
    Some(match word {
        "curl" => &["-u", "-U", "--user", "--proxy-user", "-b"],
        "http" | "https" | "xh" | "redis-cli" | "valkey-cli" => &["-a"],
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" | "7z" | "rar" | "unrar" | "sshpass"
        | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "twine" => &["-p"],
        "zip" | "unzip" | "sqlcmd" | "bcp" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" => &["-P"],
        "ldapsearch" | "ldapadd" | "ldapmodify" | "add-generic-password" | "add-internet-password" => &["-w"],
        "openssl" => &["-k", "-K", "-passin", "-passout", "-hmac"],
        "ssh-keygen" => &["-N", "-P"],
        "smbclient" => &["-U"],
        "secret" => &["-b", "--body", "--value", "--from-literal"],
        "put-parameter" => &["--value"],
        _ => return None,
    })
}

/// Whether a command with this word reads a secret from its standard input.
pub fn reads_secret(word: &str) -> bool {
    matches!(word, "--password-stdin" | "--with-token" | "--passphrase-fd" | "--with-api-key" | "chpasswd" | "passwd")
}

/// Whether `word` is a key of a well-known format.
pub fn is_key(word: &str) -> bool {
    let is_random = |rest: &str| {
        let longest_run = rest.split(['-', '_', '.']).map(str::len).max().unwrap_or(0);
        let has = |class: fn(&u8) -> bool| rest.as_bytes().iter().any(class);
        let is_mixed = has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase);
        longest_run >= 20 || is_mixed && (longest_run >= 12 || rest.len() >= MIN_KEY && has(u8::is_ascii_lowercase))
    };
    let first = word.as_bytes().first();
    let mut prefixes = KEY_PREFIXES.iter().filter(|prefix| prefix.as_bytes().first() == first);
    prefixes.any(|prefix| word.strip_prefix(prefix).is_some_and(is_random))
}

/// Whether a variable, option, header or field of this name holds a secret.
pub fn is_secret(name: &str) -> bool {
    let mut buffer = [0; 96];
    let name_in_words = snake_case(name, &mut buffer);
    let words = || name_in_words.split('_').filter(|word| !word.is_empty());
    let Some(last) = words().next_back() else { return false };
    let is_alone = words().nth(1).is_none();
    match last {
        "file" | "path" | "dir" | "name" | "id" | "url" | "uri" | "type" | "stdin" | "fd" | "env" | "count"
        | "limit" | "length" | "ttl" | "arn" | "endpoint" | "helper" | "rs" | "go" | "py" | "js" | "ts" | "tsx"
        | "json" => false,
        _ if matches!(words().next(), Some("no" | "with" | "ask")) => false,
        "key" => !words().any(|word| matches!(word, "sort" | "cache" | "primary" | "foreign" | "public" | "partition")),
        "pwd" => !is_alone || name != "PWD",
        "pass" | "pw" | "auth" | "authorization" | "cookie" | "credential" | "credentials" | "creds" | "signature"
        | "sig" | "pat" | "jwt" | "bearer" | "psk" | "otp" | "dsn" | "sessionid" | "storepass" | "keypass"
        | "sshpass" | "rootpw" | "authkey" | "accesskey" | "secretkey" | "privatekey" => true,
        _ => words().any(|word| {
            let word = word.trim_end_matches(|last: char| last.is_ascii_digit());
            ["token", "secret", "password", "passwd", "passphrase", "apikey"].iter().any(|end| word.ends_with(end))
        }),
    }
}

/// The end of `name` in lower case, with `_` between its words.
fn snake_case<'a>(name: &str, buffer: &'a mut [u8; 96]) -> &'a str {
    let mut length = 0;
    let mut previous = b'_';
    for &byte in &name.as_bytes()[name.len().saturating_sub(buffer.len() / 2)..] {
        if byte.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            buffer[length] = b'_';
            length += 1;
        }
        buffer[length] = if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { b'_' };
        length += 1;
        previous = byte;
    }
    str::from_utf8(&buffer[..length]).unwrap_or_default()
}
