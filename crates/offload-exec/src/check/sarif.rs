//! Findings in the Static Analysis Results Interchange Format 2.1.0, which CI services show at their lines.

use offload_kernel_abi::Site;

use super::findings::Finding;

pub fn log(findings: &[Finding]) -> String {
    let results = findings.iter().map(result).collect::<Vec<_>>().join(",\n");
    let version = env!("CARGO_PKG_VERSION");
    let tool = format!(r#"{{"driver":{{"name":"liboffload","version":"{version}"}}}}"#);
    format!(
        "{{\"version\":\"2.1.0\",\"runs\":[{{\"tool\":{tool},\"results\":[\n{results}\n]}}]}}\n"
    )
}

fn result(finding: &Finding) -> String {
    let (rule, level) = (finding.kind.rule(), finding.kind.level());
    let text = serde_json::to_string(&finding.to_string()).unwrap_or_default();
    let locations: Vec<_> = finding.places.iter().filter_map(|it| location(it)).collect();
    let (first, others) = locations.split_at(locations.len().min(1));
    let [first, others] = [first, others].map(|it| it.join(","));
    format!(
        r#"{{"ruleId":"{rule}","level":"{level}","message":{{"text":{text}}},"locations":[{first}],"relatedLocations":[{others}]}}"#
    )
}

fn location(place: &str) -> Option<String> {
    let (file, line) = place.split(Site::CALLERS).next()?.rsplit_once(':')?;
    let line: u32 = line.parse().ok()?;
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let path: String = file.bytes().map(escape).collect();
    Some(format!(
        r#"{{"physicalLocation":{{"artifactLocation":{{"uri":"{scheme}{path}"}},"region":{{"startLine":{line}}}}}}}"#
    ))
}
