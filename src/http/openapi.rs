//! The parts of the OpenAPI spec that no single handler owns, and the pages that show it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa::openapi::example::ExampleBuilder;
use utoipa::openapi::path::{Operation, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{self, ContentBuilder, Paths, Ref, RefOr, Response, ResponseBuilder};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::problem::MEDIA_TYPE;
use super::{Code, Problem, Role};

const SCHEME: &str = "token";

#[derive(OpenApi)]
#[openapi(
    info(title = "wormtrace", license(name = "MIT OR Apache-2.0", identifier = "MIT OR Apache-2.0")),
    components(schemas(Problem)),
    tags(
        (name = "topologies", description = "The networks on which a worm can travel"),
        (name = "evidence", description = "Incidents, their models and their reports"),
        (name = "answers", description = "Where the worm started, and who else has it"),
        (name = "operation", description = "Health and metrics"),
    )
)]
struct Outline;

/// The spec before any route is added.
pub fn outline() -> openapi::OpenApi {
    let mut spec = Outline::openapi();
    spec.info.contact = None;
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    spec.components.get_or_insert_default().add_security_scheme(SCHEME, bearer);
    spec
}

/// `/openapi.json`, and `/docs` with nothing loaded from outside.
pub fn pages(spec: openapi::OpenApi) -> SwaggerUi {
    let config = Config::from("../openapi.json").validator_url("none");
    SwaggerUi::new("/docs").url("/openapi.json", spec).config(config)
}

/// The example of the answer of one resource.
pub fn example(resource: &str) -> Value {
    let examples = serde_json::from_str::<Value>(include_str!("../../openapi/examples.json"));
    examples.expect("the examples are JSON")[resource].take()
}

/// The operation of a single handler.
pub fn only_operation(paths: &mut Paths) -> &mut Operation {
    let item = paths.paths.values_mut().next().expect("a handler has a path");
    let methods = [&mut item.get, &mut item.post, &mut item.put, &mut item.delete];
    methods.into_iter().find_map(Option::as_mut).expect("a handler has a method")
}

pub fn query_parameters(operation: &Operation) -> Vec<String> {
    let name = |parameter: &RefOr<openapi::path::Parameter>| match parameter {
        RefOr::T(parameter) if parameter.parameter_in == ParameterIn::Query => {
            Some(parameter.name.clone())
        }
        _ => None,
    };
    operation.parameters.iter().flatten().filter_map(name).collect()
}

/// Adds the operation's role, its own `problems`, and those that any route can have.
pub fn complete(operation: &mut Operation, role: Option<Role>, mut problems: Vec<Code>) {
    problems.extend([Code::ForeignHost, Code::ForeignOrigin, Code::Internal]);
    if let Some(role) = role {
        problems.extend([Code::InvalidParameter, Code::Unauthorized, Code::Forbidden]);
        // The empty requirement stands for a service on loopback that has no token.
        let token = SecurityRequirement::new(SCHEME, [role.to_string()]);
        operation.security = Some(vec![token, SecurityRequirement::default()]);
    }
    let mut by_status: BTreeMap<u16, BTreeMap<String, Code>> = BTreeMap::new();
    for code in problems {
        let name = json!(code).as_str().unwrap_or_default().to_owned();
        by_status.entry(code.status().as_u16()).or_default().insert(name, code);
    }
    for (status, codes) in by_status {
        operation.responses.responses.insert(status.to_string(), refusal(&codes).into());
    }
}

fn refusal(codes: &BTreeMap<String, Code>) -> Response {
    let lines = codes.iter().map(|(name, code)| format!("- `{name}`: {}.", code.title()));
    let example = codes.iter().next().map(|(name, code)| {
        let problem = code.because("what was wrong this time, and what was expected");
        (name, ExampleBuilder::new().value(Some(json!(problem))).build())
    });
    let content = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem")));
    ResponseBuilder::new()
        .description(lines.collect::<Vec<_>>().join("\n"))
        .content(MEDIA_TYPE, content.examples_from_iter(example).build())
        .build()
}
