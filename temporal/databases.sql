-- Postgres runs this once, on an empty volume. xixo and Temporal each own their databases and cannot open the other's.
\getenv xixo_password XIXO_DB_PASSWORD
\getenv temporal_password TEMPORAL_DB_PASSWORD

create role xixo_tenant nologin nobypassrls;
create role xixo login password :'xixo_password' in role xixo_tenant;
create database xixo owner xixo;

create role temporal login password :'temporal_password';
create database temporal owner temporal;
create database temporal_visibility owner temporal;

revoke all on database xixo, temporal, temporal_visibility from public;
