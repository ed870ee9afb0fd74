package lending;

import org.springframework.data.jpa.repository.JpaRepository;

public interface Loans extends JpaRepository<Loan, Long> {
  int countByReader(String reader);
}
