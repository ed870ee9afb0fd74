package pracrepair.conditions;

import java.time.ZoneId;
import java.util.Locale;
import java.util.TimeZone;

/** The JVM's default time zone and locale. */
public final class Defaults {
  final TimeZone zone;

  private final Locale locale;
  private final TimeZone usualZone = TimeZone.getDefault();
  private final Locale usualLocale = Locale.getDefault();

  Defaults(Run run) {
    zone = run.has("zone") ? TimeZone.getTimeZone(zoneId(run.one("zone"))) : usualZone;
    locale = run.has("locale") ? Locale.forLanguageTag(run.one("locale").replace('_', '-')) : null;
  }

  /** TimeZone would take an unknown name for GMT, where ZoneId refuses it. */
  private static String zoneId(String name) {
    ZoneId.of(name, ZoneId.SHORT_IDS);
    return name;
  }

  void impose() {
    if (zone != usualZone) {
      System.setProperty("user.timezone", zone.getID());
      TimeZone.setDefault(zone);
    }
    if (locale != null) {
      System.setProperty("user.language", locale.getLanguage());
      System.setProperty("user.country", locale.getCountry());
      Locale.setDefault(locale);
    }
  }

  /** Is called with the default zone as the JDK returns it. */
  public static TimeZone zone(TimeZone found) {
    Run run = Run.current();
    return run == null || run.inputs.uses("zone") ? found : run.defaults.usualZone;
  }

  /** Is called with the default locale as the JDK returns it. */
  public static Locale locale(Locale found) {
    Run run = Run.current();
    return run == null || run.inputs.uses("locale") ? found : run.defaults.usualLocale;
  }
}
