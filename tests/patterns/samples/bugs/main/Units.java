class Units {
    static long fromKilo(int amount) {
        return scaled(amount * 1000, Units.class, "kilo");
    }

    static long fromMega(int amount) {
        return scaled(amount * 1000000, Units.class, "kilo");
    }

    static long scaled(long amount, Class<?> owner, String unit) {
        return amount;
    }
}
