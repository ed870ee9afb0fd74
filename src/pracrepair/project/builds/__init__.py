"""The build tools: Maven, Gradle and explicit layouts."""
